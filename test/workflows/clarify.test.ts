import { expect, test } from 'vitest';
import { createLemnos } from '../../lib/index.ts';
import { scriptAgent } from '../support/agent.ts';
import { TASK_PATH } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { feature, task } from '../support/replies.ts';

const questions = [
  { text: 'Which hash?', options: ['bcrypt', 'argon2'], assumption: 'bcrypt' },
  { text: 'Lock accounts?', assumption: 'No lockout' },
];
const answering = (box, ...answers) => createLemnos({ directory: box.root, askPerson: async () => answers });

test('answers shape the task, and stand in it as written', async () => {
  const box = sandbox();
  const agent = scriptAgent(box, { task: [task({ questions }), task({ requirements: ['Hash with argon2'] })] });

  await answering(box, '2', 'after *3* tries <b>{{id}}</b>').task({ text: 'login' });

  expect(agent.calls()[1].prompt).toContain('<answer>argon2</answer>');
  expect(box.read(TASK_PATH)).toMatch(
    /- Hash with argon2.*> Which hash\?\n\nargon2\n.*after \*3\* tries <b>\{\{id\}\}<\/b>\n$/s,
  );
});

test('a person is asked three questions at most, and agreeing with the writer costs no turn', async () => {
  const box = sandbox();
  const agent = scriptAgent(box, { task: task({ questions: [...questions, 'Third?', { text: 'Fourth?' }] }) });
  const asked = [];
  const askPerson = async (open) => asked.push(...open) && ['1'];

  await createLemnos({ directory: box.root, askPerson }).task({ text: 'login' });

  expect([asked.length, agent.steps()]).toEqual([3, ['task']]);
  expect(box.read(TASK_PATH)).toMatch(
    /\nbcrypt\n\n## Assumptions\n\n- Lock accounts\? Assumed: No lockout\n.*- Fourth\? Left open/s,
  );
});

test("with nobody there, a project's older templates still ask, and list the assumptions", async () => {
  const box = sandbox({
    '.lemnos/commands/auto_task.md': 'Write a task about {{text}}.',
    '.lemnos/templates/task.md': '# Mine: {{title}}',
  });
  const agent = scriptAgent(box, { task: task({ questions }) });

  const { exitCode, stdout } = await box.lemnos('task', 'login');

  expect([exitCode, agent.calls()[0].prompt]).toEqual([0, expect.stringMatching(/about login.*"assumption"/s)]);
  expect(box.read(TASK_PATH)).toMatch(/^# Mine: User login\n\n## Assumptions\n\n- Which hash\? Assumed: bcrypt/);
  expect(stdout).toContain('- Which hash? bcrypt');
});

test("a feature's answers reach its architect", async () => {
  const box = sandbox();
  const agent = scriptAgent(box, { feature: feature({ questions }) });

  const { files } = await answering(box, 'scrypt', '').feature({ text: 'accounts' });

  for (const text of [agent.calls('feature-architecture')[0].prompt, box.read(files[0])])
    expect(text).toMatch(/\nscrypt\n.*Assumed: No lockout/s);
});
