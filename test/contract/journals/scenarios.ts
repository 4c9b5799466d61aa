// The runs that are recorded. No answer depends on how often a step was asked, so a run ends the same wherever it was cut.
// A scenario that has a recording may not change, since its script must go on from that recording.
import { ARCHITECTURE_PATH, taskFile, withFeature, withPlan, withTask } from '../../support/documents.ts';
import * as replies from '../../support/replies.ts';
import type { Script } from '../../support/script.ts';

type Call = [operation: string, input?: object];

export interface Scenario {
  /** The files of the first commit. */
  files?: Record<string, string>;
  uncommitted?: Record<string, string>;
  config?: object;
  script?: Script;
  /** The calls that come before the recorded one. */
  before?: Call[];
  call: Call;
}

const issue = (text: string, kind = 'implementation') => [{ kind, text }];

const lowThenHighPlan = [{ when: 'with care' }, { reply: replies.planReview(80, issue('Be careful')), costUsd: 0.25 }];

const redThenLowThenHighCode: Script = {
  implement: { write: { 'login.js': 'broken\n' } },
  fix: [{ when: 'Add a lockout', write: { 'login.js': 'fixed\nlockout\n' } }, { write: { 'login.js': 'fixed\n' } }],
  'review-code': [
    { when: '+lockout', reply: replies.codeReview(95, [], ['Write login', 'Test login']) },
    { reply: replies.codeReview(85, issue('Add a lockout'), ['Write login']), costUsd: 0.25 },
  ],
};

const split = JSON.stringify({ action: 'split', reason: 'Too much at once', tasks: [replies.proposedTask('Form')] });

const CHORES = `// Do the chores
export default async function ({ z, ask, once, exec, check, plan, orch, gate }) {
  const { file } = await ask('pick', { prompt: 'Which file?', reply: z.object({ file: z.string() }) });
  const text = await once('text', () => 'Noted.');
  await exec('note', ['sh', '-c', 'echo "$0" > "$1"', text, file]);
  await ask('tidy', { prompt: 'Tidy up.', role: 'coder', access: 'write' });
  await check('checked');
  await gate('reviewed', { text: 'Tidy up.' });
  await plan('planned', { task: '10' });
  return (await orch('built', { task: '10' })).message;
}
`;

export const SCENARIOS: Record<string, Scenario> = {
  /** The first reply is rejected. */
  task: {
    script: { task: [{ when: 'The last attempt failed' }, 'No JSON here.'] },
    call: ['auto_task', { text: 'add a login' }],
  },
  feature: { call: ['auto_feature', { text: 'accounts' }] },
  decompose: { files: withFeature, call: ['feature_decompose', { feature: '100' }] },
  plan: { files: withTask, script: { 'review-plan': lowThenHighPlan }, call: ['auto_plan', { task: '10' }] },
  'plan-panel': {
    files: withTask,
    config: { review: { panels: { plan: { lenses: ['security', 'scope'] } } } },
    script: {
      'review-plan security': [
        { when: 'Two modules', reply: replies.planReview() },
        replies.planReview(70, issue('Split it', 'architecture')),
      ],
    },
    call: ['auto_plan', { task: '10' }],
  },
  orch: {
    files: withPlan,
    uncommitted: { 'notes.txt': 'Mine.\n' },
    config: { verify: ['grep fixed login.js'] },
    script: redThenLowThenHighCode,
    call: ['orch', { task: '10' }],
  },
  /** The first run ends on its low review, and the second takes up its work and its issue. */
  'orch-continued': {
    files: withPlan,
    config: { verify: ['grep fixed login.js'], review: { maxRefinements: 1 } },
    script: redThenLowThenHighCode,
    before: [['orch', { task: '10' }]],
    call: ['orch', { task: '10' }],
  },
  review: {
    uncommitted: { 'login.js': 'eval(password)\n' },
    script: {
      'review-changes security': JSON.stringify({
        comments: [{ severity: 'error', path: 'login.js', message: 'eval' }],
      }),
    },
    call: ['review_changes'],
  },
  /** The first review scores too low. */
  quick: {
    config: { verify: ['grep fixed login.js'] },
    script: { ...redThenLowThenHighCode, implement: { write: { 'login.js': 'fixed\n' } } },
    call: ['quick', { text: 'add a login' }],
  },
  revise: {
    files: { ...withPlan, [ARCHITECTURE_PATH]: replies.architecture() },
    script: { 'revise-task': taskFile('Staff login'), 'revise-architecture': replies.architecture('Two modules.') },
    call: ['auto_task', { text: '10', revise: 'only for staff' }],
  },
  /** A project's own workflow, with each kind of step that needs no person. */
  own: {
    files: { ...withTask, '.lemnos/workflows/chores.mjs': CHORES },
    config: { verify: ['true'] },
    script: { pick: '{ "file": "notes.txt" }', tidy: { write: { 'tidy.js': 'tidy\n' } } },
    call: ['workflow_run', { name: 'chores' }],
  },
  /** T-002 is planned, is sent back once, and conflicts with T-001, which lands first. */
  fleet: {
    files: {
      '.task/10-part-1.md': taskFile('Part 1'),
      '.plan/10-part-1.md': replies.plan(),
      '.task/20-part-2.md': taskFile('Part 2'),
    },
    config: { verify: ['true'], fleet: { enabled: true } },
    script: {
      'T-001 implement': { write: { 'shared.js': 'one\n' } },
      'T-002 implement': { write: { 'shared.js': 'two\n' } },
      'T-002 review-stage': [{ when: '+lockout' }, replies.verdict('FAIL', 'Nothing limits the tries')],
      // It waits, so that T-001 lands first however slow that is.
      'T-002 fix': {
        write: { 'lockout.js': 'lockout\n' },
        run: 'for _ in $(seq 600); do git cat-file -e lemnos/integration:shared.js 2>&1 && break; sleep 0.1; done',
      },
      'resolve-conflict': { write: { 'shared.js': 'both\n' }, costUsd: 0.25 },
    },
    before: [
      ['to_tickets', { file: '.task/10-part-1.md' }],
      ['to_tickets', { file: '.task/20-part-2.md' }],
    ],
    call: ['fleet_run'],
  },
  /** A goal becomes a feature of one task, which fails twice and is replaced. */
  auto: {
    config: { verify: ['true'], maxAttempts: 1 },
    script: {
      feature: replies.feature({ research: { kind: 'crud' } }),
      decompose: replies.decomposition([replies.proposedTask('Sign up')]),
      'T-002 architecture': { exit: 1 },
      replan: split,
    },
    call: ['auto_run', { goal: 'accounts, with a login' }],
  },
  /** The same for an item of a backlog, whose replacement is a ticket with no document. */
  'auto-backlog': {
    files: { 'openspec/changes/login/tasks.md': '## 1. Login\n\n- [ ] 1.1 Build the login\n' },
    config: { verify: ['true'], maxAttempts: 1 },
    script: {
      'T-001 architecture': { exit: 1 },
      replan: split,
    },
    call: ['auto_run', { goal: 'openspec/changes/login/tasks.md' }],
  },
};
