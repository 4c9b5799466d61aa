import { appendFileSync, rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { tryAcquire } from '../../lib/base/lock.ts';
import { ChangeWatcher } from '../../lib/queries/changes.ts';
import { runFiles } from '../../lib/runs/journal.ts';
import { sandbox } from '../support/index.ts';

/** Returns a function that makes a change, and waits until its topic is reported. */
async function watching(box) {
  const reported = new Set();
  const add = (topics) => topics.map((topic) => reported.add(topic));
  const watcher = await ChangeWatcher.start(box.root, add, expect.fail);
  onTestFinished(() => watcher.close());
  return async (topic, change) => {
    change();
    await expect.poll(() => [...reported]).toContain(topic);
    // One change may be reported twice, and the echo must not pass for the next change.
    while (reported.size) {
      reported.clear();
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
  };
}

test('changes are seen in folders that do not exist yet, come back, or move with the config', async () => {
  const box = sandbox();
  const reports = await watching(box);
  const ticket = (store, text) => box.write({ [`${store}/shop/T-001.md`]: text });

  await reports('documents', () => box.write({ '.task/0010-a.md': '# A' }));
  await reports('tickets', () => ticket('.opencode/tasks', 'new'));
  await reports('tickets', () => rmSync(box.path('.opencode'), { recursive: true }));
  await reports('tickets', () => ticket('.opencode/tasks', 'again'));
  await reports('tickets', () => ticket('.opencode/tasks', 'edited'));
  await reports('config', () => box.write({ '.lemnos/config.json': '{ damaged' }));
  await reports('config', () => box.write({ '.lemnos/config.json': '{ "tickets": { "root": "elsewhere" } }' }));
  await reports('tickets', () => ticket('elsewhere', 'new'));
  await reports('branches', () => box.git('branch', 'lemnos/integration'));
  await reports('branches', () => box.commit('Next'));
});

test('a run is seen to start, to write, and to end without a word', async () => {
  const box = sandbox();
  const reports = await watching(box);
  const { lock, journal } = runFiles(box.root, 'run');
  let release: () => void;

  await reports('runs', () => {
    box.write({ '.lemnos/runs/run/journal.jsonl': '' });
    release = tryAcquire(lock);
  });
  await reports('runs', () => appendFileSync(journal, '{}\n'));
  await reports('runs', () => box.write({ '.lemnos/runs/.fleet/jobs/T-001.json': '{}' }));
  await reports('runs', () => box.write({ '.lemnos/runs/.fleet/jobs/T-001.json': '{ }' }));
  await reports('runs', () => box.write({ '.lemnos/runs/.fleet/maintenance': 'why' }));
  await reports('runs', () => release());
});
