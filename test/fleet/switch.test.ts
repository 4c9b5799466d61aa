import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openProject } from '../../lib/base/project.ts';
import { isFleetEnabled } from '../../lib/fleet/switch.ts';
import { sandbox } from '../support/index.ts';

test.each([
  ['enable', false],
  ['disable', true],
])('`fleet %s` holds for this clone alone, over a committed "enabled": %s', async (verb, committed) => {
  const box = sandbox({ '.lemnos/config.json': JSON.stringify({ fleet: { enabled: committed } }) });
  const isOnIn = (folder) => isFleetEnabled(openProject(folder));
  expect(isOnIn(box.root)).toBe(committed);

  await box.lemnos('fleet', verb);

  expect(box.git('status', '--porcelain', '--ignored')).toBe('');
  box.git('stash', '--all');
  box.git('worktree', 'add', '--quiet', '../mine');
  box.git('clone', '--quiet', '.', '../teammate');
  const folders = [box.root, join(box.base, 'mine'), join(box.base, 'teammate')];
  expect(folders.map(isOnIn)).toEqual([!committed, !committed, committed]);
});
