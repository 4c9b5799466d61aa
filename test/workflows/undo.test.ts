import { chmodSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { createLemnos } from '../../lib/index.ts';
import { scriptAgent } from '../support/agent.ts';
import { PLAN_PATH, TASK_PATH, withPlan } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { codeReview } from '../support/replies.ts';

const lines = (...words) => `${words.join('\n\n\n\n')}\n`;
const SHORT = codeReview(60, [{ text: 'No test.' }], ['Write login']);

function project(script, files = {}, settings = {}) {
  const box = sandbox({ ...withPlan, ...files });
  const agent = scriptAgent(box, script);
  box.configure({ verify: ['true'], review: { maxRefinements: 0, proof: 'off' }, ...settings });
  const lemnos = createLemnos({ directory: box.root });
  const state = async () => (await lemnos.status()).tasks[0].state;
  return { box, agent, lemnos, state };
}

test('undo takes back every kind of change after git gc, keeps the rest, and can be undone', async () => {
  const run = [
    'sed -i "s/mine/coder/" a.txt crlf.txt',
    'printf "\\0\\377new" > image.bin',
    'chmod +x run.sh',
    'mv old.txt renamed.txt',
    'rm -r folder && ln -s run.sh folder',
    'rm loose.txt',
  ].join(' && ');
  const { box, lemnos, state } = project(
    {
      implement: { run, write: { 'src/deep/new file.js': 'new\n' } },
      'review-code': codeReview(95, [], ['Write login']),
    },
    {
      'a.txt': lines('one', 'two'),
      'image.bin': '\0old',
      'run.sh': 'true\n',
      'old.txt': 'é\n',
      'folder/x': 'x',
      '.gitattributes': 'crlf.txt text\n',
    },
  );
  box.write({
    'a.txt': lines('mine', 'two'),
    'crlf.txt': 'mine\r\nend\r\n',
    'loose.txt': 'untracked',
    'staged.txt': 's',
  });
  chmodSync(box.path('image.bin'), 0o600);
  box.git('add', 'staged.txt');
  const status = box.git('status', '--porcelain');
  const { runId } = await box.json('orch', '10');
  box.git('gc', '--quiet', '--prune=now');
  const gitState = () => [readFileSync(box.path('.git/index')), box.git('for-each-ref')];
  const before = gitState();
  box.write({ 'a.txt': lines('coder', 'later'), [PLAN_PATH]: box.read(PLAN_PATH).replace('[ ] Test', '[x] Test') });

  const { stdout } = await box.lemnos('undo');
  expect(gitState()).toEqual(before);
  expect(stdout).toContain(`lemnos undo undo-${runId}`);
  expect(['a.txt', 'crlf.txt', 'image.bin', 'loose.txt', 'folder/x'].map((file) => box.read(file))).toEqual([
    lines('mine', 'later'),
    'mine\r\nend\r\n',
    '\0old',
    'untracked',
    'x',
  ]);
  expect(statSync(box.path('image.bin')).mode & 0o777).toBe(0o600);
  expect(box.read(PLAN_PATH)).toContain('- [ ] Write login\n- [x] Test login');
  expect(box.git('status', '--porcelain')).toBe(` M ${PLAN_PATH}\n${status}`);
  expect(box.exists('src')).toBe(false);
  expect([await state(), (await lemnos.status()).runs[0].decision]).toEqual(['in-progress', 'undone']);
  await expect(lemnos.undo({ run: runId })).rejects.toThrow('is undone already');

  expect(await lemnos.undo()).toMatchObject({ outcome: 'restored', runId });
  expect([box.read('a.txt'), box.read('renamed.txt'), readlinkSync(box.path('folder'))]).toEqual([
    lines('coder', 'later'),
    'é\n',
    'run.sh',
  ]);
  expect(readFileSync(box.path('image.bin'), 'latin1')).toBe('\0\xffnew');
  expect(statSync(box.path('run.sh')).mode & 0o100).toBeTruthy();
  expect(await state()).toBe('done');
});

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

test('accepted work is never called passed, and the next /orch starts anew', async () => {
  const { box, agent, lemnos, state } = project({ 'review-code': SHORT });
  await expect(lemnos.accept({ task: '10' })).rejects.toThrow('nothing to accept');
  const { runId } = await box.json('orch', '10');
  box.git('clean', '--force', 'login.js');
  await expect(lemnos.accept()).rejects.toThrow('The work on login.js is gone');
  writeFileSync(box.path('login.js'), 'mended by hand\n');

  const { exitCode, stdout } = await box.lemnos('accept', '--json');
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    0,
    {
      outcome: 'accepted',
      verified: false,
      runId,
      files: ['login.js'],
      issues: [{ text: 'No test.' }],
      notes: [expect.stringContaining('login.js changed after the run')],
    },
  ]);
  expect(await state()).toBe('accepted');
  expect((await box.lemnos('status')).stdout).not.toMatch(/passed|done/);
  expect(box.git('for-each-ref', 'refs/lemnos')).toBe('');
  await expect(lemnos.accept()).rejects.toThrow('nothing to accept');

  await box.json('orch', '10');
  expect(agent.steps().slice(0, 3)).toEqual(['implement', 'review-code', 'implement']);
});
