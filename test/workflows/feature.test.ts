import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { researchReason } from '../../lib/workflows/research.ts';
import { scriptAgent } from '../support/agent.ts';
import { withFeature } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { decomposition, proposedTask } from '../support/replies.ts';

test('a feature is three files, numbered from 100', async () => {
  const box = sandbox();
  const agent = scriptAgent(box);
  expect((await box.json('feature', 'accounts')).files).toEqual([
    '.feature/100-accounts.md',
    '.feature/arch_100.md',
    '.feature/arch_100_research.md',
  ]);
  expect(agent.calls('feature-architecture')[0].prompt).toContain('Sessions beat tokens here.');
  expect((await box.json('feature', 'more')).files[0]).toBe('.feature/110-accounts.md');
});

test('tasks are numbered by phase, read back with their dependencies, and never written twice', async () => {
  const box = sandbox(withFeature);
  const agent = scriptAgent(box, {
    decompose: decomposition([
      proposedTask('Log in', { phase: 2, dependsOn: ['sign up', 'Store'] }),
      proposedTask('Store', { priority: 'High' }),
      proposedTask('Sign up', { dependsOn: ['Store'] }),
    ]),
  });
  const tasks = ['.task/100_1_10-store.md', '.task/100_1_20-sign-up.md', '.task/100_2_10-log-in.md'];

  expect((await box.json('decompose', '100')).files).toEqual([...tasks, '.feature/100-decomposition.md']);
  expect((await box.json('status')).tasks.map(({ dependsOn }) => dependsOn)).toEqual([
    [],
    [tasks[0]],
    [tasks[1], tasks[0]],
  ]);

  box.write({ [tasks[0]]: '# Mine now' });
  expect(await box.json('decompose', 'accounts')).toMatchObject({ outcome: 'passed', files: [], costUsd: 0 });
  expect([box.read(tasks[0]), box.list('.task').length, agent.calls().length]).toEqual(['# Mine now', 3, 1]);
});

test('an invalid graph is sent back with its fault, and nothing is written', async () => {
  const box = sandbox(withFeature);
  const agent = scriptAgent(box, {
    decompose: [
      decomposition([proposedTask('A', { dependsOn: ['B'] }), proposedTask('B', { dependsOn: ['A'] })]),
      decomposition([proposedTask('A', { dependsOn: ['Z'] })]),
      decomposition([proposedTask('A'), proposedTask('a')]),
      decomposition(Array.from({ length: 11 }, (_, n) => proposedTask(`T${n}`))),
      decomposition([proposedTask('A', { outcome: undefined })]),
    ],
  });
  box.configure({ maxAttempts: 5 });

  expect(await box.json('decompose', '100')).toMatchObject({
    outcome: 'failed',
    message: expect.stringContaining('tasks.0.outcome'),
  });
  const told = ['"A" → "B" → "A"', 'depends on "Z"', 'Two tasks have the title', 'Too big'];
  expect(
    agent
      .calls()
      .slice(1)
      .map(({ prompt }) => prompt),
  ).toEqual(told.map((text) => expect.stringContaining(text)));
  expect([box.list('.task'), box.list('.feature').length]).toEqual([[], 2]);
});

test('when one file cannot be written, none is, and resume writes them all', async () => {
  const box = sandbox(withFeature);
  const agent = scriptAgent(box, { decompose: { run: 'echo mine > .feature/100-decomposition.md' } });

  expect(await box.json('decompose', '100')).toMatchObject({
    outcome: 'failed',
    message: expect.stringContaining('exists already'),
  });
  expect([box.list('.task'), box.read('.feature/100-decomposition.md')]).toEqual([[], 'mine\n']);

  rmSync(box.path('.feature/100-decomposition.md'));
  expect((await box.json('resume')).files).toHaveLength(3);
  expect(agent.calls()).toHaveLength(1);
});

test.each([
  [{ kind: 'other', newLibrary: true }, 'it brings in a new library'],
  [{ kind: 'other', architectureChange: true }, 'it changes the architecture'],
  [{ kind: 'other', options: 3 }, 'it has 3 real options'],
  [{ kind: 'other', options: 2 }, undefined],
  [{ kind: 'crud', newLibrary: true, options: 5 }, undefined],
  [undefined, undefined],
])('the research rule on %j', (facts, reason) => {
  expect(researchReason(facts)).toBe(reason);
});
