// Kills one run many times on its way to the end, so that each kill costs a start of the program and not a whole run.

import { readdirSync, watch } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listFolder, readRaw } from '../../lib/base/files.ts';
import { listRuns } from '../../lib/runs/history.ts';
import { killWithGit } from '../support/git.ts';
import { sandbox } from '../support/index.ts';
import type { Sandbox } from '../support/sandbox.ts';
import { type Scenario, stage } from './scenarios.ts';

const KILLS = Number(process.env.LEMNOS_KILLS ?? 24);
const SEED = Number(process.env.LEMNOS_SEED ?? 1);
const POLL_MS = 15;
const TORN_LINE = '{"type":"turn-ended","turn":1,"reply":"{\\"sco';
const LOCKS = [/packed-refs/, /ORIG_HEAD/, /T-00\d\.lock/, /integration\.lock/, /index\.lock/, /\.lock/];

const Kill = fc.record({
  /** How far the run has come, as a share of its recorded steps. A point in time would depend on the machine's load. */
  percent: fc.integer({ min: 0, max: 97 }),
  delayMs: fc.integer({ min: 0, max: 200 }),
  /** A random kill seldom falls into the milliseconds in which git holds a lock, so some wait for one. */
  atLock: fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, fc.constantFrom(...LOCKS)),
  /** A lock that git does not touch in this time is not waited for, or the run would end with its kills unspent. */
  lockWaitMs: fc.constant(1000),
  /** Whether the kill takes the running git commands along, as at a power cut. */
  withGit: fc.boolean(),
  tornLine: fc.boolean(),
});

/** Declares the tests that give the scenario its `share` of the campaign's kills, at most `perRun` in each. */
export function testKills(name: string, scenario: Scenario, share: number, perRun: number) {
  const kills = fc.sample(Kill, { seed: SEED, numRuns: Math.ceil(KILLS * share), unbiased: true });
  const runs = Array.from({ length: Math.ceil(kills.length / perRun) }, (_, index) => {
    const own = kills.slice(index * perRun, (index + 1) * perRun).sort((a, b) => a.percent - b.percent);
    return [index + 1, own.length, own] as const;
  });
  test.each(runs)(`${name}, run %i, killed %i times`, async (_, __, own) => {
    // A run that ends before a kill proves nothing of it, so that kill comes earlier in another run.
    for (let left = own; left.length; left = left.map(earlier)) left = await playKills(scenario, left);
  });
}

/** The waits shrink too, since on a fast machine they can outlast a whole run. */
function earlier({ percent, delayMs, lockWaitMs, ...kill }) {
  return { ...kill, percent: percent * 0.8, delayMs: delayMs * 0.8, lockWaitMs: lockWaitMs * 0.8 };
}

/** Audits the run after each kill and at its end. Returns the kills that came too late. */
async function playKills(scenario: Scenario, kills) {
  const box = sandbox();
  const { next, tearJournal, auditRecords, audit } = await stage(scenario, box);
  for (const [index, kill] of kills.entries()) {
    const run = box.start(next());
    if (await isDue(box, run, kill, (scenario.steps * kill.percent) / 100)) {
      if (kill.withGit || kill.atLock) killWithGit(run.pid);
      else run.kill('SIGKILL');
    }
    const ended = await run;
    const result = listRuns(box.root).find(({ start }) => start.workflow !== 'job')?.result;
    if (!ended.signal || result) {
      await audit(ended.signal ? { stdout: result.message, stderr: ended.stderr } : ended);
      return kills.slice(index);
    }
    await auditRecords();
    if (kill.tornLine) tearJournal(TORN_LINE);
  }
  await audit(await box.lemnos(...next()));
  expect(readdirSync(box.path('.git')).filter((name) => name.endsWith('.lock'))).toEqual([]);
  return [];
}

/** Waits until this start has written to a journal, and the run has recorded `steps`. False if it ends first. */
async function isDue(box: Sandbox, run, { delayMs, atLock, lockWaitMs }, steps: number) {
  const isRunning = () => run.exitCode === null && run.signalCode === null;
  const before = journalsOf(box);
  for (let now = before; now === before || recordedSteps(now) < steps; now = journalsOf(box)) {
    if (!isRunning()) return false;
    await sleep(POLL_MS);
  }
  await (atLock ? lockTouched(box, atLock, lockWaitMs) : sleep(delayMs));
  return isRunning();
}

function journalsOf(box: Sandbox) {
  const folder = box.path('.lemnos/runs');
  const ids = listFolder(folder).filter((name) => !name.startsWith('.'));
  return ids.map((id) => readRaw(`${folder}/${id}/journal.jsonl`, Infinity) ?? '').join('\n');
}

function recordedSteps(journals: string) {
  return journals.match(/"type":"value"/g)?.length ?? 0;
}

async function lockTouched(box: Sandbox, file: RegExp, waitMs: number) {
  const watching = new AbortController();
  const worktrees = box.list('.git/worktrees').map((name) => `worktrees/${name}`);
  await new Promise((resolve) => {
    setTimeout(resolve, waitMs);
    for (const folder of ['', 'refs/heads/lemnos', 'refs/heads/lemnos/job/my-projet', ...worktrees]) {
      try {
        watch(box.path(`.git/${folder}`), { signal: watching.signal }, (_, name) => file.test(name) && resolve());
      } catch {
        // The folder is not there yet, or is gone already.
      }
    }
  });
  watching.abort();
}
