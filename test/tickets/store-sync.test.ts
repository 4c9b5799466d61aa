import { expect, test } from 'vitest';
import { installHook } from '../support/git.ts';
import { sandbox } from '../support/index.ts';

test('sync commits only the tickets, pushes them, and can be recovered from a conflict', async () => {
  const box = sandbox();
  const inPeer = (...args) => box.git('-C', '../peer', ...args);
  box.git('init', '--quiet', '--bare', '--initial-branch=main', '../remote');
  box.git('remote', 'add', 'origin', '../remote');
  box.git('push', '--quiet', '--set-upstream', 'origin', 'main');
  await box.lemnos('ticket', 'create', '--title', 'Ours');
  box.write({ 'staged.txt': 'mine' });
  box.git('add', 'staged.txt');
  expect(await box.json('fleet', 'status-store')).toContain('T-001.md');

  expect(await box.json('fleet', 'sync-store')).toContain('in step with origin/main');
  expect([box.git('diff', '--cached', '--name-only'), box.git('log', '-1', '--format=%s', 'origin/main')]).toEqual([
    'staged.txt',
    'chore: update tickets',
  ]);

  box.commit('Mine');
  box.git('clone', '--quiet', '../remote', '../peer');
  await box.lemnos('ticket', 'update', 'T-001', '--title', 'Theirs', '--dir', '../peer');
  inPeer('commit', '--quiet', '--all', '--message', 'Theirs');
  inPeer('push', '--quiet');
  await box.lemnos('ticket', 'update', 'T-001', '--title', 'Ours again');
  expect(await box.lemnos('fleet', 'sync-store')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('PULL_CONFLICT'),
  });

  await box.lemnos('fleet', 'recover-store');
  expect((await box.json('ticket', 'get', 'T-001')).title).toBe('Ours again');
});

test("a rebase of the user's own is never undone", async () => {
  const box = sandbox({ 'a.txt': '1' });
  box.write({ 'a.txt': '2' });
  box.commit('Two');
  box.git('-c', 'sequence.editor=sed -i 1s/pick/edit/', 'rebase', '--quiet', '--interactive', 'HEAD~');
  expect((await box.lemnos('fleet', 'recover-store')).stderr).toContain('is your own');
  expect(box.exists('.git/rebase-merge')).toBe(true);
});

test("a sync commits under the identity in the user's environment", async () => {
  const box = sandbox();
  box.write({ '../home/.gitconfig': '', '../home/other': '[user]\nname = Other\nemail = other@example.com\n' });
  Object.assign(box.env, { GIT_CONFIG_GLOBAL: box.path('../home/other'), EDITOR: 'vi', GIT_SSH_COMMAND: 'ssh' });
  await box.lemnos('ticket', 'create', '--title', 'One');
  await box.lemnos('fleet', 'sync-store');
  expect(box.git('log', '-1', '--format=%an: %s')).toBe('Other: chore: update tickets');
});

test("a sync runs the user's hooks, and fails when one refuses without a word", async () => {
  const box = sandbox();
  await box.lemnos('ticket', 'create', '--title', 'One');
  installHook(box, 'pre-commit', 'exit 1');
  expect(await box.lemnos('fleet', 'sync-store')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining('git commit failed'),
  });
});
