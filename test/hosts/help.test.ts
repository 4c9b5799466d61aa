import { expect, test } from 'vitest';
import { hostOperations } from '../../lib/hosts/cli/host-operations.ts';
import { loadOperations } from '../../lib/operations/table.ts';
import { sandbox } from '../support/index.ts';

test('--help lists each command once, in a named group, with the daily ones first', async () => {
  const { stdout } = await sandbox().lemnos('--help');
  const operations = [...(await loadOperations()), ...hostOperations];
  const commands = new Set(operations.map(({ command }) => command.split(' ')[0]));

  const listed = stdout.match(/(?<=^ {2})[a-z-]+(?= {2})/gm).filter((word) => !word.startsWith('-'));

  expect(listed.toSorted()).toEqual([...commands].sort());
  expect(listed.slice(0, 4)).toEqual(['quick', 'task', 'plan', 'orch']);
  expect(stdout).not.toContain('Commands:');
});
