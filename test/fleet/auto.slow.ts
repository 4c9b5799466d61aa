import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { withFeature } from '../support/documents.ts';
import { addTickets, landed, leftovers } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';
import { connectMcp } from '../support/mcp.ts';
import { openChat, opencodeSandbox } from '../support/opencode.ts';
import { decomposition, feature, proposedTask, verdict } from '../support/replies.ts';
import { fleetProject } from './fixture.ts';

const replan = (action, ...titles) =>
  JSON.stringify({ action, reason: 'Too much at once', tasks: titles.map((title) => proposedTask(title)) });

test('through opencode, a goal becomes an accepted, green branch, past a dependency, a conflict and a send-back', async () => {
  const { box, model } = await opencodeSandbox(
    { 'routes.txt': 'home\n' },
    {
      feature: feature({ research: { kind: 'crud', newLibrary: true } }),
      decompose: decomposition([
        proposedTask('Sign up'),
        proposedTask('Profile'),
        proposedTask('Log in', { phase: 2, dependsOn: ['Sign up'] }),
      ]),
      'T-002 implement': { write: { 'routes.txt': 'home\nsignup\n', 'signup.js': '1' } },
      'T-003 implement': { write: { 'routes.txt': 'home\nprofile\n' } },
      'T-004 implement': { run: 'cp signup.js login.js' },
      'T-004 review-stage': [verdict('FAIL', 'No lockout'), verdict()],
      'T-004 fix': { write: { 'lockout.js': '1' } },
      'resolve-conflict': { write: { 'routes.txt': 'home\nsignup\nprofile\n' } },
    },
  );
  await box.lemnos('init');
  box.write({ '.lemnos/config.json': '{ "verify": ["! grep -q \'^<<<\' routes.txt"] }' });
  const chat = await openChat(box);
  await expect(chat.type('/fleet run')).rejects.toThrow('/fleet enable');

  const summary = await chat.type('/auto_run accounts, with a login');

  expect(summary).toMatch(/3 tickets landed on lemnos\/integration.*Next +\/fleet accept/s);
  expect(['research', 'resolve-conflict', 'fix', 'chat'].map((step) => model.turns(step).length)).toEqual([0, 1, 1, 0]);
  expect(box.read('.feature/100-progress.md')).toMatch(
    /██████████ 100% \(3\/3\).*\| T-004 \| Log in \| done .*graph TD.*review: FAIL - No lockout/s,
  );
  expect(box.read('.feature/100-decisions.md')).toContain('Decision #1: No research for the feature');
  expect((await box.json('ticket', 'get', 'T-001')).status).toBe('done');

  expect(await chat.type('/fleet accept')).toContain('Merged into your branch');
  expect([box.read('routes.txt'), box.exists('login.js'), box.exists('lockout.js'), leftovers(box)]).toEqual([
    'home\nsignup\nprofile\n',
    true,
    true,
    [],
  ]);
});

test('a task that fails twice is split once, and its dependents wait for the parts', async () => {
  const box = sandbox({ ...withFeature, '.feature/100-progress.md': 'My own notes.\n' });
  const agent = scriptAgent(box, {
    'T-002 implement': { exit: 1 },
    'T-002 fix': { exit: 1 },
    'T-003 implement': { run: 'cat loginT-004.js loginT-005.js > login.js' },
    replan: replan('split', 'Form', 'Storage'),
  });
  box.configure({ verify: ['true'], maxAttempts: 1 });

  expect(await box.json('auto', '.feature/100-accounts.md')).toMatchObject({ outcome: 'passed' });

  expect(landed(box).sort()).toEqual(['feat(T-003): Log in', 'feat(T-004): Form', 'feat(T-005): Storage']);
  expect([agent.calls('replan').length, box.list('.task').length, leftovers(box)]).toEqual([1, 4, []]);
  expect(box.read('.feature/100-decisions.md')).toMatch(/Try T-002 again.*Split T-002 into T-004, T-005/s);
  expect(box.read('.feature/100-progress.md')).toMatch(/^My own notes\..*\(3\/3\).*T-002 \| Sign up \| replaced/s);
});

test('a backlog item that still fails after its prerequisite stays blocked', async () => {
  const box = sandbox();
  box.write({ 'openspec/changes/x/tasks.md': '## 1. Login\n\n- [ ] 1.1 Build the login\n' });
  const agent = scriptAgent(box, {
    'T-001 architecture': { exit: 1 },
    replan: replan('prerequisite', 'Storage'),
  });
  box.configure({ verify: ['true'], maxAttempts: 1 });

  const { outcome, jobs } = await box.json('auto', 'openspec/changes/x/tasks.md');

  expect([outcome, jobs.map((job) => job.outcome), agent.calls('replan').length]).toEqual([
    'failed',
    ['failed', 'passed'],
    1,
  ]);
  expect(landed(box)).toEqual([expect.stringContaining('Storage')]);
});

test('a goal that needs a new library is researched', async () => {
  const box = sandbox();
  const agent = scriptAgent(box, {
    feature: feature({ research: { kind: 'other', newLibrary: true } }),
    decompose: { costUsd: 1 },
  });
  box.configure({ verify: ['true'] });
  expect(await box.json('auto', 'accounts', '--budget', '1')).toMatchObject({ outcome: 'stopped', costUsd: 1 });
  expect(agent.steps()).toEqual(['feature', 'research', 'feature-architecture', 'decompose']);
  expect(await box.json('resume', '--budget', '2')).toMatchObject({ outcome: 'passed', costUsd: 1 });
});

test('over MCP, a dispatch returns at once, outlives its client, and its permission request is answered from a shell', async () => {
  const permissions = [{ action: 'shell', resource: '*', effect: 'ask' }];
  const { box } = await opencodeSandbox({}, { implement: { run: 'echo 1 > login.js' } }, { permissions });
  await addTickets(box, [{}]);
  box.configure({ notify: { command: 'cat >> sent' } });
  const mcp = await connectMcp(box);
  expect(await mcp.call('fleet_dispatch', { ticket_id: 'T-001' })).toMatchObject({
    ticket_id: 'T-001',
    state: 'RUNNING',
    poll: 'fleet_jobs',
  });
  await mcp.client.close();

  await expect
    .poll(() => box.json('fleet', 'permissions'))
    .toMatchObject([{ ticket_id: 'T-001', permission: 'shell' }]);
  expect((await box.json('fleet', 'job-activity', 'T-001')).shells).toEqual(['shell echo 1 > login.js']);
  await expect
    .poll(() => (box.exists('sent') ? box.read('sent') : ''))
    .toMatch(/"event":"permission".*"ticket":"T-001"/);
  expect(box.read('sent')).not.toContain('login.js');
  const [{ permission_id }] = await box.json('fleet', 'permissions');
  await box.lemnos('fleet', 'permissions-answer', permission_id, 'once');

  await expect
    .poll(async () => (await box.json('status')).runs.map(({ status }) => status))
    .toEqual(['passed', 'passed']);
  expect(landed(box)).toHaveLength(1);
});

test('over MCP, a workflow is started, polled and stopped', async () => {
  const { box, agent } = await fleetProject([{}], { task: [{ hang: true }, {}] });
  const { call } = await connectMcp(box);
  const { runId: run } = await call('workflow_start', { workflow: 'task', target: 'add login' });
  await expect.poll(() => agent.calls().length).toBe(1);
  expect(await call('workflow_poll', { run })).toMatchObject({ status: 'running', result: null });
  expect(await call('workflow_stop', { run })).toMatchObject({ stopped: [run] });

  await call('workflow_start', { workflow: 'resume', target: run });
  expect(await call('workflow_poll', { run, wait_seconds: 50 })).toMatchObject({
    status: 'passed',
    result: { files: ['.task/20-user-login.md'] },
  });
  await expect(call('workflow_start', { workflow: 'plan', target: '99' })).rejects.toThrow('No task is called');
});
