// A program written for the first release, which reads all that it is told. It may not change, since its outputs are on record.
import type * as Library from '../../../lib/index.ts';
import * as replies from '../../support/replies.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import type { Script } from '../../support/script.ts';
import { scriptUsersAgent } from '../journals/recording.ts';
import { factsOf } from './facts.ts';

/** Calls an operation and notes its output. Words after its name tell that call from others. */
type Call = (label: string, input?: object) => ReturnType<typeof JSON.parse>;

const issue = (text: string, kind: string) => [{ kind, text }];

/** An engine that knows only the first release's steps and replies. */
const SCRIPT: Script = {
  task: ['No JSON here.', replies.task()],
  feature: replies.feature({ research: { kind: 'other', newLibrary: true } }),
  'review-plan': [replies.planReview(70, issue('Split it', 'architecture')), replies.planReview()],
  implement: { write: { 'login{ticket}.js': 'broken\n' }, costUsd: 0.25, tokens: 100 },
  'review-code': replies.codeReview(95, [], ['Write login']),
  'review-changes': JSON.stringify({ comments: [{ severity: 'error', path: 'login.js', line: 1, message: 'eval' }] }),
  'T-003 architecture': { exit: 1 },
};

/** Takes a project through every workflow and ticket verb, and returns the facts of all outputs and exit codes. */
export async function outputFacts(box: Sandbox, { createLemnos, loadOperations }: typeof Library): Promise<string[]> {
  const lemnos = createLemnos({ directory: box.root });
  const operations = await loadOperations();
  const facts = new Set<string>();
  const call: Call = async (label, input) => {
    const operation = operations.find(({ name }) => name === label.split(' ')[0]);
    const [output, exitCode] = await lemnos.call(operation.name, input).then(
      (result) => [result, operation.exitCode?.(result) ?? 0],
      (error) => [{ error: { code: error.code } }, 'with an error'],
    );
    for (const fact of [`${label} exits ${exitCode}`, ...factsOf(label, output)]) facts.add(fact);
    return output;
  };

  box.configure({ verify: ['! grep -qs broken login*.js'], maxAttempts: 2, tickets: { project: 'shop' } });
  box.commit('Add the checks');
  scriptUsersAgent(box, SCRIPT);
  await call('init');
  await workflows(call);
  box.commit('Add a login');
  await fleet(call);
  await tickets(call);
  await views(call);
  return [...facts];
}

async function workflows(call: Call) {
  await call('orch_resume of nothing');
  await call('auto_task', { text: 'let people log in' });
  await call('auto_plan', { task: '10' });
  await call('orch of no task', { task: '99' });
  await call('orch over budget', { task: '10', budget: 0.25 });
  const { runId: run } = await call('orch_resume', { budget: 5 });
  for (const view of ['workflow_poll', 'ui_run', 'ui_run_diff']) await call(view, { run });
  await call('ui_turn', { run, turn: 1 });
  await call('review_changes');
  await call('review_staged of nothing');
  await call('auto_feature', { text: 'accounts' });
  await call('feature_decompose', { feature: '100' });
}

/** T-002 lands, and T-003 is blocked. */
async function fleet(call: Call) {
  await call('to_tickets', { file: '100' });
  await call('fleet_run while off');
  await call('fleet_enable');
  await call('fleet_run dry', { dry_run: true });
  await call('fleet_run');
  for (const view of ['fleet_job_details', 'fleet_job_activity', 'ui_ticket']) await call(view, { ticket_id: 'T-002' });
  for (const view of ['fleet_jobs', 'fleet_permissions', 'ui_fleet', 'ui_landed']) await call(view);
  await call('fleet_accept dry', { dry_run: true });
  await call('fleet_accept');
  await call('fleet_reset', { ticket_id: 'T-003' });
  for (const verb of ['auto_status', 'auto_stop', 'waves_status', 'waves_stop', 'stop', 'shutdown', 'disable'])
    await call(`fleet_${verb}`);
}

async function tickets(call: Call) {
  const { id } = await call('task_create', { title: 'Log out', stage: 'design', labels: ['a'], story_points: 3 });
  const change = (verb: string, input = {}) => call(`task_${verb}`, { ticket_id: id, by: 'ada', ...input });
  await call('task_get of no ticket', { ticket_id: 'T-099' });
  await call('task_create without a title');
  await call('task_backlog');
  await call('task_plan_sprint', { ticket_ids: [id], goal: 'Leave' });
  await call('task_claim', { role: 'developer', by: 'ada' });
  await call('task_claim of nothing', { role: 'tester' });
  await call('task_board');
  await change('release');
  await change('add_comment', { comment: 'Hi' });
  await change('add_artifact', { kind: 'file', ref: 'login.js', note: 'Here' });
  await change('add_todo', { text: 'Try it' });
  for (const verb of ['toggle_todo', 'remove_todo', 'remove_artifact']) await change(verb, { index: 0 });
  await change('set_blocked', { blocker: 'No key' });
  await change('clear_blocked');
  await change('update', { status: 'in-review' });
  await change('advance');
  for (const verb of ['pass_stage', 'report_horizontal', 'send_back']) await change(verb, { reason: 'Because' });
  await call('task_close_sprint', { sprint_id: 'S-01' });
  await call('task_get', { ticket_id: id });
  await call('ui_edit_ticket on a stale view', { ticket_id: id, revision: 'old', title: 'Leave' });
  await change('archive');
}

async function views(call: Call) {
  for (const view of ['list', 'readiness', 'traceability', 'doctor']) await call(`task_${view}`);
  for (const view of ['summary', 'board', 'documents', 'traceability', 'runs', 'settings']) await call(`ui_${view}`);
  await call('ui_document', { path: '.task/0010-user-login.md' });
  await call('workflow_status');
  await call('workflow_stop');
  await call('uninstall');
}
