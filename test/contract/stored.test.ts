// stored-1 is a project as format version 1 left it, in the middle of its work. Never change it: add stored-2 beside it.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { landed } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';

function storedProject() {
  const box = sandbox();
  cpSync(join(import.meta.dirname, 'stored-1'), box.root, { recursive: true });

  // The very commit and tree that its journals name.
  const date = '2026-01-01T00:00:00Z';
  Object.assign(box.env, { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date });
  box.git('commit', '--quiet', '--amend', '--allow-empty', '--reset-author', '--no-edit');
  box.git('add', 'login.js');
  box.git('write-tree');
  return box;
}

test('its documents, tickets, config and runs read whole', async () => {
  const box = storedProject();
  const { features, tasks, runs, warnings } = await box.json('status');

  expect([features.map(({ title }) => title), warnings]).toEqual([['Accounts'], []]);
  expect(tasks).toMatchObject([
    { id: '0010', state: 'in-progress', score: 95, progress: { done: 1, total: 2 } },
    { id: '100_1_10', state: 'planned', score: 95, ticket: 'T-002' },
    { id: '100_2_10', state: 'new', dependsOn: ['.task/100_1_10-sign-up.md'] },
  ]);
  expect(runs.map(({ workflow, status, costUsd }) => `${workflow} ${status} ${costUsd}`).sort()).toEqual([
    'fleet stopped 1',
    'job stopped 1',
    'orch stopped 1',
    'plan passed 1',
  ]);
  expect(await box.json('ticket', 'get', 'T-002')).toMatchObject({
    stage: 'implementation',
    epic: 'T-001',
    sprint: 'S-01',
    acceptance_criteria: ['Sign up works'],
    todos: [{ text: 'Write login' }, { text: 'Test login' }],
    quarantined: [],
  });
  expect(await box.json('fleet', 'jobs')).toMatchObject([{ ticket_id: 'T-002', state: 'STOPPED', cost_usd: 1 }]);
  expect(await box.json('fleet', 'run', '--dry-run')).toMatchObject({ budgetUsd: 7 });
  expect((await box.lemnos('ticket', 'doctor')).exitCode).toBe(0);
  expect(await box.json('ui', 'run', 'plan')).toMatchObject({ budgetUsd: 10 });
});

test('its stopped run and its stopped fleet go on, and repeat no turn', async () => {
  const box = storedProject();
  // The config has comments, which the scripted agent's set-up does not read.
  box.write({ '.lemnos/config.json': box.read('.lemnos/config.json').replace(/\/\/.*/g, '') });
  const agent = scriptAgent(box);

  expect(await box.json('resume', 'orch', '--budget', '5')).toMatchObject({ outcome: 'passed', costUsd: 1 });
  expect(agent.steps()).toEqual(['fix', 'review-code']);

  await box.lemnos('fleet', 'run');
  expect(landed(box)).toEqual(['feat(T-002): Sign up', 'feat(T-003): Log in']);
  expect(agent.calls().find(({ ticket }) => ticket === 'T-002').step).toBe('implement');
});

test('its stopped run is undone while git has its trees, and refused when it has not', async () => {
  const [kept, pruned] = [storedProject(), storedProject()];
  expect(await kept.json('undo', 'orch')).toMatchObject({
    outcome: 'undone',
    files: expect.arrayContaining(['login.js']),
  });
  expect(kept.read('.plan/0010-user-login.md')).not.toContain('[x]');

  pruned.git('rm', '--cached', '--quiet', 'login.js');
  pruned.git('gc', '--quiet', '--prune=now');
  expect((await pruned.lemnos('undo', 'orch')).stderr).toContain('git no longer has the snapshots');
  expect((await pruned.lemnos('undo', 'plan')).stderr).toContain('An older Lemnos');
  expect(pruned.exists('login.js')).toBe(true);
});
