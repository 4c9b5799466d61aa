import { utimesSync } from 'node:fs';
import { expect, onTestFinished, test, vi } from 'vitest';
import { endOfHeartbeat, startHeartbeat } from '../../lib/runs/heartbeat.ts';
import { Journal } from '../../lib/runs/journal.ts';
import { sandbox } from '../support/index.ts';

test('a heartbeat that a failure left going ends with its run, though the process lives on', async () => {
  const { root } = sandbox();
  const journal = await Journal.open(root, 'run', { workflow: 'orch', subject: '', input: {}, roles: {} });
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] });
  onTestFinished(() => void vi.useRealTimers());
  const isBeating = () => {
    utimesSync(journal.files.heartbeat, 1, 1);
    const before = endOfHeartbeat(root, journal.state);
    vi.advanceTimersByTime(1000);
    return endOfHeartbeat(root, journal.state) > before;
  };

  startHeartbeat(journal);
  expect(isBeating()).toBe(true);
  journal.close();

  expect([isBeating(), vi.getTimerCount()]).toEqual([false, 0]);
});
