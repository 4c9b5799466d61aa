import { expect, test } from 'vitest';
import { Documents } from '../../lib/documents/documents.ts';
import { scriptAgent } from '../support/agent.ts';
import { taskFile } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import * as replies from '../support/replies.ts';

test('writes a numbered task with every section, from a read-only turn', async () => {
  const box = sandbox();
  const agent = scriptAgent(box, {
    task: { reply: replies.task({ suggestions: ['Passkeys'], agreements: 'No SMS' }), costUsd: 0.02 },
  });

  expect(await box.json('task', 'add', 'login')).toMatchObject({
    outcome: 'passed',
    score: null,
    costUsd: 0.02,
    files: ['.task/0010-user-login.md'],
  });
  expect(box.read('.task/0010-user-login.md').match(/^#+ .*/gm)).toEqual([
    '# Task 0010: User login',
    '## User Feedback',
    '## Problem Statement',
    '## Requirements',
    '## Expected Outcome',
    '## Additional Suggestions',
    '## Other Important Agreements',
  ]);
  expect(agent.calls()).toMatchObject([{ access: 'read', prompt: expect.stringContaining('add login') }]);
  expect(box.git('status', '--porcelain', '--untracked-files=all')).not.toContain('runs');
});

test('16 at once get 16 ids', async () => {
  const box = sandbox();
  scriptAgent(box);
  await Promise.all(Array.from({ length: 16 }, () => box.lemnos('task', 'add login')));
  expect(box.list('.task')).toEqual(
    Array.from({ length: 16 }, (_, n) => `${String(10 * n + 10).padStart(4, '0')}-user-login.md`),
  );
});

test('text from the user and the model stays text', async () => {
  const box = sandbox({ '.task/0010-other.md': taskFile('Other') });
  const hostile = '{{#each x}} $(touch pwned) `touch pwned` <b>&';
  const problem = `${hostile}\n\n## Dependencies\n\n0010\n\n\`\`\`\nunclosed`;
  const agent = scriptAgent(box, {
    task: replies.task({ title: '../../etc/passwd\n# x', problem, outcome: 'Fine\n---' }),
  });

  const { files } = await box.json('task', hostile);

  expect(files).toEqual(['.task/0020-etc-passwd-x.md']);
  expect(agent.calls()[0].prompt).toContain(hostile);
  expect(box.exists('pwned')).toBe(false);
  expect(new Documents(box.root).findTask('20')).toMatchObject({
    problem: expect.stringContaining(hostile),
    dependencyNotes: [],
    requirements: ['A user can log in', 'A wrong password is refused'],
    outcome: expect.stringContaining('Fine'),
  });
});

test('an invalid reply is a failed attempt, and the next is told why', async () => {
  const box = sandbox();
  const agent = scriptAgent(box, {
    task: ['Sure!', replies.task({ requirements: [] }), `Here:\n\`\`\`json\n${replies.task()}\n\`\`\``],
  });

  expect(await box.json('task', 'x')).toMatchObject({ outcome: 'passed', attempts: { task: 3 } });
  expect(agent.calls()[1].prompt).toContain('holds no fenced JSON block');
  expect(agent.calls()[2].prompt).toContain('requirements: Too small');
});

test('three failures end the run with exit 1, and are paid for', async () => {
  const box = sandbox();
  scriptAgent(box, { task: { exit: 7, costUsd: 0.1 } });
  const { exitCode, stdout } = await box.lemnos('task', 'x', '--json');
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    1,
    { outcome: 'failed', costUsd: 0.3, message: expect.stringContaining('code 7') },
  ]);
  expect(box.list('.task')).toEqual([]);
});

test('nothing to work from is bad usage', async () => {
  const box = sandbox();
  const agent = scriptAgent(box);
  expect(await box.lemnos('task', ' ')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('Describe the change'),
  });
  expect([agent.calls(), box.exists('.lemnos/runs')]).toEqual([[], false]);
});

test("a project's own command and template replace the shipped ones", async () => {
  const box = sandbox({
    '.lemnos/commands/auto_task.md': 'Ours: {{text}}',
    '.lemnos/templates/task.md': '# {{id}} {{words title}}',
  });
  const agent = scriptAgent(box);
  await box.lemnos('task', 'add login');
  expect(agent.calls()[0].prompt).toContain('Ours: add login');
  expect(box.read('.task/0010-user-login.md')).toBe('# 0010 User login\n');
});
