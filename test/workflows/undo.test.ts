import { chmodSync, readFileSync, readlinkSync, statSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runSlashCommand } from '../../lib/hosts/opencode/slash-command.ts';
import { PLAN_PATH } from '../support/documents.ts';
import { codeReview } from '../support/replies.ts';
import { project, SHORT } from './undo-fixture.ts';

const lines = (...words) => `${words.join('\n\n\n\n')}\n`;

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

  const { text } = await runSlashCommand('orch_undo', '', { directory: box.root });
  expect(gitState()).toEqual(before);
  expect(text).toContain(`/orch_undo undo-${runId}`);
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

test('accepted work is never called passed, and no /orch goes on from it', async () => {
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

  await expect(lemnos.orch({ task: '10' })).rejects.toThrow('You accepted the work');
  await box.json('orch', '10', '--revise', 'add a test');
  expect(agent.calls()[2].prompt).toContain('add a test');
  expect(agent.calls()[2].prompt).not.toContain('No test.');
});
