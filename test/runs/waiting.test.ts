import { afterEach, beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { Config } from '../../lib/base/config-schema.ts';
import { EngineError } from '../../lib/engines/engine.ts';
import { Pauses } from '../../lib/engines/pauses.ts';
import { describeWait, pauseAfter, pauseToAwait, reasonToGiveUp } from '../../lib/runs/waiting.ts';
import { startWatchdog } from '../../lib/runs/watchdog.ts';
import { sandbox } from '../support/index.ts';
import { agentOn, openRun } from '../support/run.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const NOW = new Date(2027, 0, 4, 22).getTime();
const { outage, timeouts } = Config.parse({});
const step = (round) => ({ round, role: 'agent', prompt: 'x' });

describe('the wait for a provider', () => {
  const none = { ms: 0, count: 0 };
  const usedUp = { ms: 635_000, count: 7 };
  const pause = (retryAt, waited = none) => pauseAfter({ cause: 'No.', retryAt }, waited, outage, NOW);

  test('doubles, and is at least as long as the provider asks', () => {
    const pauses = [
      pause(),
      pause(undefined, { count: 2 }),
      pause(NOW + 30_000),
      pause(NOW + HOUR),
      pause(NOW + 5 * HOUR),
    ];
    expect(pauses.map((each) => describeWait(each, NOW))).toEqual(
      ['5 s', '20 s', '30 s', 'until 23:00', 'until 03:00 on Tue Jan 05 2027'].map(
        (wait) => `waiting ${wait} for the provider`,
      ),
    );
  });

  test('for a five-hour window outlasts the short waits and a dead fallback, but not the limit of hours', () => {
    const window = pause(NOW + 5 * HOUR);
    expect(pauseToAwait([window, pause()], none, outage)).toEqual(pause());
    expect(pauseToAwait([pause(), pause(NOW + 9000)], none, outage)).toEqual(pause(NOW + 9000));
    expect(pauseToAwait([window, pause()], usedUp, outage)).toBe(window);
    expect(reasonToGiveUp(window, usedUp, outage, NOW)).toBeUndefined();
    expect(reasonToGiveUp(pause(), usedUp, outage, NOW)).toContain('Gave up after 7 waits');
    expect(reasonToGiveUp(window, none, { ...outage, maxWaits: 0 }, NOW)).toContain('outage.maxWaits');
    expect(reasonToGiveUp(window, { ms: 2 * HOUR, count: 0 }, outage, NOW)).toBe(
      'The wait would be over 6 hours (outage.maxHours). Resume after 03:00 on Tue Jan 05 2027, or list a fallback.',
    );
  });
});

test("one run's pause holds for every run on the engine, and the preferred model is asked again after it", async () => {
  vi.useFakeTimers({ toFake: ['Date'], now: NOW });
  onTestFinished(() => vi.useRealTimers());
  const asked = [];
  const engine = {
    pauses: new Pauses(),
    async run({ agent: { model } }) {
      asked.push(model);
      if (model === 'a/best' && Date.now() < NOW + HOUR) throw new EngineError('rate-limit', 'Used up.', NOW + HOUR);
      return model;
    },
  };
  const box = sandbox();
  const flexible = await openRun(box, engine, { agent: agentOn('a/best', 'b/other') }, {}, { id: 'one' });
  const patient = await openRun(box, engine, { agent: agentOn('a/best') }, { maxAttempts: 1 }, { id: 'two' });

  await flexible.ask('task', step(1));
  await flexible.ask('task', step(2));
  const waiting = patient.ask('task', step(1));
  await new Promise((resolve) => patient.context.journal.onEvent(resolve));
  expect([patient.state.phase, asked]).toEqual([
    'waiting until 23:00 for the provider',
    ['a/best', 'b/other', 'b/other'],
  ]);

  vi.setSystemTime(NOW + HOUR);

  expect([await waiting, await flexible.ask('task', step(3))]).toEqual(['a/best', 'a/best']);
});

describe('with default limits', () => {
  beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'performance'] }));
  afterEach(() => vi.useRealTimers());

  /** Plays answers of `seconds` each, with a tool after each, and gives the minute and error of the turn's end. */
  function play(seconds, activity = {}) {
    let ending: unknown;
    const watchdog = startWatchdog(timeouts, ({ kind, message }) => {
      ending ??= [Math.round((performance.now() - start) / MINUTE), kind, message];
    });
    const start = performance.now();
    while (!ending) {
      watchdog.feed({ text: 'writing', waiting: false, ...activity });
      vi.advanceTimersByTime(seconds * 1000);
      watchdog.feed({ text: 'read', waiting: true });
    }
    watchdog.stop();
    return ending;
  }

  test.each([
    ['a quick model that loops', 3, {}, 40, 'failed', 'took over 40 minutes'],
    ['a slow model that loops', 90, {}, 160, 'failed', 'took over 4 times 40 minutes'],
    ['a hang', 1800, {}, 5, 'failed', 'no progress for 5 minutes'],
    ['a tool call that never ends', 1800, { unseen: true }, 20, 'failed', 'no progress for 4 times 5 minutes'],
    ['a retry that never comes', 1800, { retrying: true }, 5, 'outage', 'no progress'],
  ])('%s is stopped', (_, seconds, activity, minutes, kind, words) => {
    expect(play(seconds, activity)).toEqual([minutes, kind, expect.stringContaining(words)]);
  });
});
