import { expect, test } from 'vitest';
import { createLemnos } from '../../lib/index.ts';
import { scriptAgent } from '../support/agent.ts';
import { PLAN_PATH, TASK_PATH, withPlan } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { codeReview } from '../support/replies.ts';
import { project, SHORT } from './undo-fixture.ts';

test('a run that went on from another undoes its own part, and a conflict changes nothing', async () => {
  const { box, agent, lemnos, state } = project({
    implement: { write: { 'login.js': 'first\n', 'other.js': 'other\n' } },
    fix: { write: { 'login.js': 'second\n' } },
    // The user saves a file during the first review.
    'review-code': [
      { reply: SHORT, write: { 'notes.txt': 'mine' } },
      codeReview(95, [], ['Write login', 'Test login']),
    ],
  });
  const first = await box.json('orch', '10');
  await box.json('orch', '10', '--revise', 'use bcrypt');
  box.git('gc', '--quiet', '--prune=now');
  expect(agent.steps()).toEqual(['implement', 'review-code', 'fix', 'review-code']);

  await expect(lemnos.undo({ run: first.runId })).rejects.toThrow(
    /edits to login.js conflict .* Undo the later run first/,
  );
  expect(box.exists('other.js')).toBe(true);

  expect(await lemnos.undo()).toMatchObject({ files: [PLAN_PATH, TASK_PATH, 'login.js'], previousRunId: first.runId });
  expect([box.read('login.js'), await state()]).toEqual(['first\n', 'code-short']);
  expect(box.read(PLAN_PATH)).toContain('- [x] Write login\n- [ ] Test login');

  await lemnos.undo({ run: first.runId });
  expect([box.exists('login.js'), box.read('notes.txt'), await state()]).toEqual([false, 'mine', 'planned']);
});

test('documents are undone in order, also where git ignores them', async () => {
  const box = sandbox({ '.gitignore': '.task\n.plan\n' });
  scriptAgent(box);
  const lemnos = createLemnos({ directory: box.root });
  await expect(lemnos.undo()).rejects.toThrow('nothing to undo');
  const task = await box.json('task', 'login');
  const plan = await box.json('plan', '10');
  const text = box.read(PLAN_PATH);
  await box.json('plan', '10', '--revise', 'take care');
  expect(box.read(PLAN_PATH)).not.toBe(text);

  await lemnos.undo();
  expect(box.read(PLAN_PATH)).toBe(text);
  await expect(lemnos.undo({ run: task.runId })).rejects.toThrow(`Undo that first: \`lemnos undo ${plan.runId}\``);
  await lemnos.undo({ run: plan.runId });
  await lemnos.undo({ run: task.runId });
  expect([box.list('.task'), box.list('.plan')]).toEqual([[], []]);
});

test('in a subfolder, undo spares a file that the coder only brought into view, and refuses during a run', async () => {
  const files = Object.fromEntries(Object.entries(withPlan).map(([path, text]) => [`app/${path}`, text]));
  const box = sandbox({ ...files, '.gitignore': '.env\n', 'top.txt': 'top\n' });
  scriptAgent(box, {
    implement: { run: ': > ../.gitignore; echo more | tee -a ../top.txt .task/*; echo $$ > pid; sleep 600' },
  });
  box.write({ 'app/.lemnos/config.json': box.read('.lemnos/config.json'), 'app/.env': 'secret' });
  const lemnos = createLemnos({ directory: box.path('app') });
  const running = box.start(['orch', '10'], { cwd: box.path('app') });
  await expect.poll(() => box.exists('app/pid')).toBe(true);
  await expect(lemnos.undo()).rejects.toThrow('Another run is changing this working tree');
  running.kill('SIGKILL');
  await running;

  const { files: undone, notes, runId } = await lemnos.undo();
  expect(undone).toEqual(['../.gitignore', '../top.txt', TASK_PATH, 'pid']);
  expect([box.read('app/.env'), box.read('top.txt'), notes]).toEqual([
    'secret',
    'top\n',
    [expect.stringMatching(/^.env is left/)],
  ]);
  await expect(lemnos.resume({ run: runId })).rejects.toThrow('was undone');
});

test("a feature's tasks and then the feature are undone, unless one has been edited", async () => {
  const box = sandbox();
  scriptAgent(box);
  const lemnos = createLemnos({ directory: box.root });
  const feature = await box.json('feature', 'accounts');
  const [task] = (await box.json('decompose', '100')).files;
  const text = box.read(task);
  box.write({ [task]: `${text}\nMine.\n` });
  await expect(lemnos.undo()).rejects.toThrow(`later edits to ${task} conflict`);

  box.write({ [task]: text.replaceAll('\n', '\r\n') });
  await lemnos.undo();
  await lemnos.undo({ run: feature.runId });
  expect([box.list('.task'), box.list('.feature')]).toEqual([[], []]);
});
