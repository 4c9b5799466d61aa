import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { timeoutSignal } from '../../lib/base/clock.ts';
import { acquire, tryAcquire } from '../../lib/base/lock.ts';
import { runProgram } from '../../lib/base/processes.ts';
import { startWatchdog } from '../../lib/runs/watchdog.ts';
import { waitFor } from '../fleet/fixture.ts';
import { isAlive, scriptAgent } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { preloading } from '../support/kills.ts';

/** A shell command that leaves `script` running in a session of its own, with the caller's stdout and stderr. */
function daemon(box, name, script = 'sleep 0.1') {
  const loop = `echo $$ > "$HOME/${name}"; while [ -d "$HOME" ]; do ${script}; done`;
  const pid = () => Number(readFileSync(`${box.home}/${name}`, 'utf8'));
  return { command: `setsid sh -c '${loop}' & ${waitFor(name)}`, pid };
}

describe('a daemon that holds the pipes', () => {
  test('delays neither a turn, nor a check, nor the exit of Lemnos', async () => {
    const box = sandbox(withPlan);
    const [ofCoder, ofCheck] = [daemon(box, 'coder'), daemon(box, 'check')];
    scriptAgent(box, { implement: { write: { 'login.js': '1\n' }, run: ofCoder.command } });
    box.configure({ verify: [ofCheck.command] });

    expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', attempts: { implement: 1 } });
    expect([isAlive(ofCoder.pid()), isAlive(ofCheck.pid())]).toEqual([true, true]);
  });

  test('costs none of the output, and can go on writing', async () => {
    const box = sandbox();
    const server = daemon(box, 'server', `${waitFor('go')}; seq 200000 && touch "$HOME/logged"; exit`);
    const options = { cwd: box.root, env: box.env, shell: true, maxOutputChars: 10_000_000 };

    const { exitCode, stdout } = await runProgram([`${server.command}; seq 100000; exit 3`], options);

    expect([exitCode, stdout.split('\n').length]).toEqual([3, 100_001]);
    box.write({ '../home/go': '' });
    await expect.poll(() => box.exists('../home/logged')).toBe(true);
  });

  test.each(['timeout', 'stop'])('does not outlast a %s', async (cause) => {
    const box = sandbox();
    const stop = new AbortController();
    const run = runProgram([`(${daemon(box, 'server').command}); echo up; sleep 600`], {
      cwd: box.root,
      env: box.env,
      shell: true,
      signal: stop.signal,
      timeoutMs: cause === 'timeout' ? 500 : undefined,
      onOutput: () => cause === 'stop' && stop.abort(new Error('stop')),
    });
    expect(await run.then(({ timedOut }) => timedOut && 'timeout').catch(({ message }) => message)).toBe(cause);
  });
});

describe('time spent suspended', () => {
  afterEach(() => vi.restoreAllMocks());

  /** What a process sees when it wakes: both clocks have jumped an hour. */
  function suspend() {
    for (const clock of [performance, Date]) {
      const now = clock.now.bind(clock);
      vi.spyOn(clock, 'now').mockImplementation(() => now() + 3_600_000);
    }
  }

  test('is no stall and no timeout, after a real SIGSTOP in a turn, a check and git', async () => {
    const LIMIT_MS = 3000;
    const pause = `touch "$HOME/paused"; ${waitFor('woken')}`;
    const cases = {
      turn(box) {
        scriptAgent(box, { implement: { write: { 'login.js': '1\n' }, run: pause } });
        box.configure({ timeouts: { stallMinutes: LIMIT_MS / 60_000, turnMinutes: LIMIT_MS / 60_000 } });
      },
      check: (box) => box.configure({ verify: [pause], timeouts: { checkMinutes: LIMIT_MS / 60_000 } }),
      git(box) {
        box.write({ '.git/info/attributes': 'login.js filter=slow\n' });
        box.git('config', 'filter.slow.clean', `${pause}; cat`);
        box.env.LEMNOS_GIT_TIMEOUT_MINUTES = String(LIMIT_MS / 60_000);
      },
    };
    const results = Object.values(cases).map(async (arrange) => {
      const box = sandbox(withPlan);
      scriptAgent(box);
      box.configure({ verify: ['true'] });
      arrange(box);
      const run = box.lemnos('orch', '10', '--json');
      onTestFinished(() => void run.kill('SIGKILL'));
      await expect.poll(() => box.exists('../home/paused')).toBe(true);
      run.kill('SIGSTOP');
      await sleep(LIMIT_MS);
      run.kill('SIGCONT');
      // Still at work on waking, when an overdue timer would end it.
      await sleep(100);
      box.write({ '../home/woken': '' });
      const { outcome, attempts } = JSON.parse((await run).stdout);
      return [outcome, attempts];
    });
    expect(await Promise.all(results)).toEqual(Array(3).fill(['passed', { implement: 1, 'review-code': 1 }]));
  });

  test('does not use up the wait for a lock', async () => {
    const path = sandbox().path('some.lock');
    const release = tryAcquire(path);
    const waiting = acquire(path, 30_000);
    suspend();
    await sleep(50);
    release();
    const next = await waiting;
    expect(next).toBeTypeOf('function');
    next();
  });

  test('leaves the limits in force afterwards', async () => {
    const signal = timeoutSignal(700);
    const errors = [];
    const watchdog = startWatchdog({ stallMinutes: 0.01, turnMinutes: 60 }, (error) => errors.push(error));
    suspend();
    await expect
      .poll(() => [signal.aborted, errors[0]?.message])
      .toEqual([true, expect.stringContaining('no progress')]);
    watchdog.stop();
  });
});

test('a program is ended although Lemnos was killed in the moment of starting it', async () => {
  const box = sandbox(withPlan);
  box.configure({ engine: { type: 'command', command: ['sh', '-c', 'sleep 100', 'the-agent'] } });

  const { signal } = await box.start(['orch', '10'], { env: preloading(box, 'kill-at-spawn.cjs') });

  expect(signal).toBe('SIGKILL');
  await expect.poll(() => box.processes(), { timeout: 15_000 }).toEqual([]);
});
