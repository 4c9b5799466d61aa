// The projects that are saved whole, in the middle of their work. One that has a recording may not change.
import assert from 'node:assert';
import { taskFile, withFeature } from '../../support/documents.ts';
import * as replies from '../../support/replies.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import type { Script } from '../../support/script.ts';
import { scriptUsersAgent } from './recording.ts';

type Call = (operation: string, input?: object) => Promise<{ outcome?: string }>;

export const FIXED_SUM = { 'sum.js': 'module.exports = (a, b) => a + b;\n' };

const writes = (file: string) => ({ write: { [file]: '// Done.\n' }, costUsd: 0.25 });
const asks = (question: string) =>
  `\`\`\`json\n${JSON.stringify({ status: 'blocked', summary: '', question })}\n\`\`\``;

/** Gives a function that calls an operation under a script, and checks how it ends. */
function runner(box: Sandbox, call: Call) {
  return async (outcome: string | undefined, operation: string, input = {}, script: Script = {}) => {
    scriptUsersAgent(box, script);
    const result = await call(operation, input);
    assert.equal(result.outcome, outcome, `${operation}: ${JSON.stringify(result)}`);
  };
}

/** Commits a bug and its fix, which is a case for an eval. */
function commitFix(box: Sandbox) {
  box.write({ 'sum.js': 'module.exports = (a, b) => a - b;\n' });
  box.commit('Add sum');
  box.write({ ...FIXED_SUM, 'sum.test.js': "require('node:assert').equal(require('./sum.js')(1, 2), 3);\n" });
  box.commit('Make sum add its arguments, where it subtracted them');
}

export const PROJECTS: Record<string, (box: Sandbox, call: Call) => Promise<void>> = {
  /** Work that passed, was accepted, was undone or waits for an answer, and a finished eval. */
  async stored(box, call) {
    const run = runner(box, call);
    commitFix(box);
    box.configure({
      verify: ['node --test'],
      review: { proof: 'off', floor: 70, maxRefinements: 0 },
      sandbox: { mode: 'off', allowHosts: ['example.com'] },
      fleet: { enabled: true, checksAtOnce: 1 },
    });
    box.write({
      '.task/10-short.md': taskFile('Short'),
      '.task/20-asks.md': taskFile('Asks'),
      '.task/30-lands.md': taskFile('Lands'),
      '.task/40-waits.md': taskFile('Waits'),
    });
    box.commit('Add tasks');

    await run('passed', 'workflow_eval', { arms: ['bare'] }, { bare: { write: FIXED_SUM } });
    await call('to_tickets', { file: '30' });
    await call('to_tickets', { file: '40' });
    const jobs = { 'T-001 implement': writes('lands.js'), 'T-002 implement': asks('Which table?') };
    await run('stopped', 'fleet_run', {}, jobs);
    await run('passed', 'quick', { text: 'add a logout' }, { implement: writes('logout.js') });
    await run('passed', 'quick', { text: 'add a banner' }, { implement: writes('banner.js') });
    await call('workflow_undo');
    const short = { implement: writes('short.js'), 'review-code': replies.codeReview(80, ['Thin']) };
    await run('below-threshold', 'orch', { task: '10', plan: false }, short);
    await call('workflow_accept', { task: '10' });
    await run('stopped', 'orch', { task: '20', plan: false }, { implement: asks('Which column?') });
  },

  /** Tickets imported from four trackers, of which one has landed, one was dropped, one accepted and one awaits approval. */
  async tickets(box, call) {
    const run = runner(box, call);
    box.configure({ verify: ['true'], review: { maxRefinements: 0 }, fleet: { approveHighRisk: true } });
    box.write({
      'tasks.md': '- [ ] Lands\n',
      'tasks.json': JSON.stringify({
        tasks: [
          { id: 1, title: 'Is dropped', description: 'Drop it.', details: '', status: 'pending', dependencies: [] },
        ],
      }),
      'backlog/tasks/task-1 - Short.md': '---\nid: task-1\ntitle: Falls short\nstatus: To Do\n---\n',
      'issues.jsonl': `${JSON.stringify({ id: 'b-1', title: 'Is risky', status: 'open', issue_type: 'task' })}\n`,
    });
    box.commit('Add backlogs');

    for (const file of ['tasks.md', 'tasks.json', 'backlog', 'issues.jsonl']) await call('to_tickets', { file });
    await call('task_update', { ticket_id: 'T-004', labels: ['risk-high'] });
    await call('fleet_enable');
    await run('stopped', 'fleet_run', { concurrency: 1 }, { 'T-003 review-code': replies.codeReview(80, ['Thin']) });
    await call('workflow_accept', { task: 'T-003' });
    await call('fleet_drop', { ticket_id: 'T-002' });
  },

  /** Documents that were archived or revised, a review, and runs that wait for a person or for more budget. */
  async documents(box, call) {
    const run = runner(box, call);
    commitFix(box);
    box.configure({ verify: ['node --test'], review: { proof: 'off', maxRefinements: 0 } });
    box.write({
      ...withFeature,
      '.lemnos/commands/explain.md': 'Explain $ARGUMENTS.\n',
      '.lemnos/workflows/greet.mjs':
        "export default async ({ askPerson }) => 'Hello, ' + (await askPerson('name', 'Who is there?'));\n",
    });
    box.commit('Add a feature and two commands');

    const attempts = { bare: { write: FIXED_SUM, costUsd: 1 }, task: { costUsd: 2 } };
    await run('stopped', 'workflow_eval', { arms: ['bare', 'full'], budget: 3, concurrency: 1 }, attempts);
    await run('passed', 'quick', { text: 'add a logout' }, { implement: writes('logout.js') });
    const comments = [{ severity: 'error', path: 'logout.js', line: 1, message: 'The session stays open' }];
    await run('passed', 'review_changes', {}, { 'review-changes': JSON.stringify({ comments }) });
    await call('workflow_archive', { name: '10' });
    const questions = [{ text: 'Which provider?', assumption: 'Any provider' }];
    await run('passed', 'auto_task', { text: 'add a login' }, { task: replies.task({ questions }) });
    const review = replies.planReview(80, [{ kind: 'implementation', text: 'Mind the clock' }]);
    await run('below-threshold', 'auto_plan', { task: '20' }, { 'review-plan': review });
    const revised = { 'revise-feature': '# Feature: Staff\n\n## Requirements\n\n- Staff can sign up\n' };
    const revision = { text: '100', revise: 'only for staff' };
    await run('passed', 'auto_feature', revision, { ...revised, 'revise-architecture': 'UNCHANGED' });
    await run('stopped', 'auto_run', { goal: '.feature/100-accounts.md', approve: true });
    await run('stopped', 'workflow_run', { name: 'greet' });
    await run('stopped', 'workflow_run', { name: 'explain', text: 'sum.js', budget: 0 });
  },
};
