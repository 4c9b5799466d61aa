import { join } from 'node:path';
import { execa } from 'execa';
import { expect, test } from 'vitest';

test('a program that compiled against the first release still compiles', async () => {
  const project = join(import.meta.dirname, 'types');
  const { stdout, exitCode } = await execa('tsc', ['-p', project], { preferLocal: true, reject: false });
  expect([stdout, exitCode]).toEqual(['', 0]);
});
