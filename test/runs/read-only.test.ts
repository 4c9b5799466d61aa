import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { watchTree } from '../../lib/repo/tree-watch.ts';
import { scriptAgent } from '../support/agent.ts';
import { sandbox } from '../support/index.ts';

test('every kind of change is seen, and work that is only staged or committed is none', async () => {
  const box = sandbox({ '.gitignore': 'log', edited: '1', deleted: '1', reverted: '1', committed: '1', draft: '1' });
  box.write({ draft: '2', reverted: '2', 'new earlier': '1', untouched: '1' });
  const changedFiles = await watchTree(box.root);

  box.write({ committed: '2' });
  box.git('add', 'untouched', 'committed');
  box.git('commit', '--message', 'Mine');
  box.git('add', 'draft');
  box.write({ edited: '2', reverted: '1', 'new earlier': '2', 'deep/née\nw': '1', log: '1' });
  rmSync(box.path('deleted'));

  expect(await changedFiles()).toEqual(['committed', 'deep/née\nw', 'deleted', 'edited', 'new earlier', 'reverted']);
});

test('a change during a read-only step is kept and reported, even when the turn fails', async () => {
  const box = sandbox({ 'mine.js': 'old' });
  const write = { 'mine.js': 'new', '.opencode/tasks/T-001.md': 'A ticket' };
  scriptAgent(box, { task: [{ write, exit: 1 }, {}] });

  const { outcome, notes } = await box.json('task', 'x');

  expect([outcome, box.read('mine.js')]).toEqual(['passed', 'new']);
  expect(notes).toEqual([expect.stringMatching(/^mine.js changed during the read-only step task. Nothing was put/)]);
});
