// The messages here are those of the agent programs and providers.
import { describe, expect, test } from 'vitest';
import { engineError, retryError } from '../../lib/engines/opencode/failure.ts';
import { endsRetries, providerError, retriedError } from '../../lib/engines/provider-failure.ts';
import { retryTimeIn } from '../../lib/engines/retry-time.ts';
import { agentOn } from '../support/run.ts';

const NOW = new Date(2027, 0, 4, 22, 0, 30).getTime();
const at = (day, hour, minute) => new Date(2027, 0, day, hour, minute).getTime();

test.each([
  ['Selected model is at capacity. Please try a different model.', undefined, 'outage'],
  ['{"message":"Overloaded","type":"overloaded_error"}', 200, 'outage'],
  ['stream disconnected before completion: Transport error', undefined, 'outage'],
  ['API Error: Unable to connect to API (ECONNREFUSED)', undefined, 'outage'],
  ['API Error: API returned an empty or malformed response (HTTP 200)', undefined, 'outage'],
  ['You’ve hit your usage limit. Try again at 4:59 AM.', undefined, 'rate-limit'],
  ['exceeded retry limit, last status: 429 Too Many Requests', undefined, 'rate-limit'],
  ['Credit balance is too low', 400, 'rate-limit'],
  ['unexpected status 401 Unauthorized', undefined, 'set-up'],
  ['Your quota project is not set', 403, 'set-up'],
  ['Invalid value for "rate_limit"', 400, 'failed'],
  ['Incomplete response returned, reason: max_output_tokens', undefined, 'failed'],
])('%j with status %s is of the kind %s', (message, status, kind) => {
  expect(providerError({ message, status }, '').kind).toBe(kind);
});

test.each([
  ['You exceeded your current quota. Please retry in 3577s.', NOW + 3_577_000],
  ['Rate limit reached. Please try again in 1m20.5s. Visit our site.', NOW + 80_500],
  ['Please try again in 250ms.', NOW + 250],
  ['Please retry after 500 milliseconds.', NOW + 500],
  ['Your quota will reset after 4h12m3s.', NOW + 15_123_000],
  ['or try again in 2 days 3 hours 5 minutes.', NOW + 183_900_000],
  ['You’ve hit your usage limit. Try again at 11:59 PM.', at(5, 0, 0)],
  ['Try again at Jan 5th, 2027 12:15 AM.', at(5, 0, 16)],
  ["You've hit your limit · resets 3am (UTC)", at(5, 3, 1)],
  ["You've hit your limit · resets 10pm (UTC)", at(4, 22, 1)],
  ['{"type":"usage_limit_reached","resets_at":1798520310}', 1_798_520_310_000],
  ['busy, try again at 2027-01-05T03:00:00Z', Date.UTC(2027, 0, 5, 3)],
  ['Please try again later.', undefined],
])('reads the time in %j', (message, time) => {
  expect(retryTimeIn(message, NOW)).toBe(time);
});

test('a date without a year is the nearest one, across New Year too', () => {
  const newYearsEve = new Date(2026, 11, 31, 22).getTime();
  expect(retryTimeIn("You've hit your weekly limit · resets Jan 5, 3am", newYearsEve)).toBe(at(5, 3, 1));
  expect(retryTimeIn('resets Dec 31, 9pm', newYearsEve)).toBe(at(0, 21, 1));
  expect(retryTimeIn('resets Dec 31, 11pm', at(1, 0, 5))).toBe(at(0, 23, 1));
});

test('a quota window without a time is asked about every five minutes, and a plain rate limit is not', () => {
  const retryAt = (message) => providerError({ message, status: 429 }, '', NOW).retryAt;
  expect([retryAt('The usage limit has been reached'), retryAt('Too many requests')]).toEqual([
    NOW + 300_000,
    undefined,
  ]);
});

test("opencode's failures are read by their type, and by the provider's time and not opencode's own", () => {
  expect(engineError({ type: 'provider.internal', message: 'Oops', status: 200 }).kind).toBe('outage');
  const failure = { type: 'provider.rate-limit', message: 'Too many requests', retryAfterMs: 3_600_000 };
  expect(retryError(failure, Date.now() + 900_000).retryAt).toBeGreaterThan(Date.now() + 3_000_000);
});

describe("a program's own retries", () => {
  const [alone, withFallback] = [agentOn('a/one'), agentOn('a/one', 'b/two')];
  const soon = { message: 'Too many requests', retryAt: NOW + 2000 };

  test.each([
    ['a short wait', soon, 2, 11],
    ["an hour's wait", { ...soon, retryAt: NOW + 3_600_000 }, 1, 1],
    ['a rate limit of unknown length', { message: 'last status: 429 Too Many Requests' }, 1, 11],
    ['words that nobody knows', { message: 'unknown' }, 2, 11],
    ['a wrong key', { message: 'authentication_failed', status: 401 }, 1, 1],
  ])('end for %s', (_, failure, ...counts) => {
    const error = retriedError(failure, '', NOW);
    const endsAt = (agent) => [...Array(20).keys()].find((count) => count && endsRetries(error, count, agent, NOW));
    expect([endsAt(withFallback), endsAt(alone)]).toEqual(counts);
  });
});
