import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { tryAcquire, withLock } from '../../lib/base/lock.ts';
import { sandbox } from '../support/index.ts';

test("a lock's time limit counts only the wait for other holders", async () => {
  const path = join(sandbox().home, 'lock');
  const slowWrites = [1, 2, 3].map((number) => withLock(path, () => sleep(100, number), 50));
  expect(await Promise.all(slowWrites)).toEqual([1, 2, 3]);

  const release = tryAcquire(path);
  await expect(withLock(path, () => {}, 50)).rejects.toThrow('Another process has held');
  release();
});
