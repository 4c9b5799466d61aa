import { expect, test } from 'vitest';
import { formatPlan } from '../../lib/documents/plan.ts';
import { createLemnos } from '../../lib/index.ts';
import { scriptAgent } from '../support/agent.ts';
import { ARCHITECTURE_PATH, PLAN_PATH, TASK_PATH, taskFile, withFeature, withTask } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { architecture, plan } from '../support/replies.ts';

const planned = {
  ...withTask,
  [ARCHITECTURE_PATH]: architecture('Use Redis.'),
  [PLAN_PATH]: formatPlan(plan(), { score: 70, outcome: 'below-threshold', issues: ['Configure Redis'] }),
};
const revised = taskFile('User login', '\nNo Redis.\n');
const on = (box) => createLemnos({ directory: box.root });

test("a plan's revision reaches the architecture, and retires its stored issues", async () => {
  const box = sandbox(planned);
  const agent = scriptAgent(box, { 'refine-architecture': architecture('Use memory.') });

  const { diff, notes } = await on(box).plan({ task: '10', revise: 'do not use Redis' });

  expect([box.read(ARCHITECTURE_PATH), box.read(PLAN_PATH)].join()).not.toContain('Redis');
  expect(agent.calls('refine-plan')[0].prompt).not.toMatch(/Configure Redis|Use Redis/);
  expect([diff, notes.join()]).toEqual([expect.stringContaining('+Use memory.'), expect.stringContaining('retired 1')]);
});

test("a task's revision keeps its front matter, reaches the architecture and leaves the plan unscored", async () => {
  const box = sandbox({
    ...planned,
    [TASK_PATH]: `\uFEFF---\nowner: ada\n---\n${withTask[TASK_PATH]}`.replaceAll('\n', '\r\n'),
  });
  const agent = scriptAgent(box, {
    'revise-task': ['Which cache do you mean?', revised],
    'revise-architecture': architecture('Use memory.'),
  });

  const { stdout } = await box.lemnos('task', '10', '--revise', 'do not use Redis');

  expect(stdout).toMatch(/\+No Redis\..*\+Use memory\..*now unscored.*Next +lemnos plan 0010/s);
  expect(agent.calls('revise-architecture')[0].prompt).toContain('No Redis.');
  expect([box.read(TASK_PATH), box.read(PLAN_PATH)]).toEqual([`---\nowner: ada\n---\n\n${revised}`, plan()]);
});

test('a revision that changes nothing leaves the plan its score', async () => {
  const box = sandbox(planned);
  scriptAgent(box, { 'revise-task': withTask[TASK_PATH], 'revise-architecture': '**UNCHANGED**' });

  expect(await on(box).task({ text: '10', revise: 'log in' })).toMatchObject({ outcome: 'passed', files: [] });
  expect(box.read(PLAN_PATH)).toBe(planned[PLAN_PATH]);
});

test('a task that a person edits meanwhile stays theirs', async () => {
  const box = sandbox(withTask);
  scriptAgent(box, { 'revise-task': { reply: revised, write: { [TASK_PATH]: 'Mine.' } } });

  const { cause, runId } = await on(box).task({ text: '10', revise: 'no Redis' });

  expect([cause, box.read(TASK_PATH)]).toEqual(['edited-meanwhile', 'Mine.']);
  expect(box.read(`.lemnos/runs/${runId}/proposed/0010-user-login.md`)).toBe(revised);
});

test("a feature's revision names the tasks that it left alone", async () => {
  const box = sandbox({ ...withFeature, '.task/100_1_10-sign-up.md': taskFile('Sign up') });
  scriptAgent(box, {
    'revise-feature': '# Feature: Accounts\n\n## Requirements\n\n- Only admins add people\n',
    'revise-architecture': 'UNCHANGED',
  });

  const { files, notes } = await on(box).feature({ text: '100', revise: 'no sign-up' });

  expect([files, notes]).toEqual([['.feature/100-accounts.md'], [expect.stringContaining('100_1_10')]]);
  expect(box.read(files[0])).toContain('Only admins');
});
