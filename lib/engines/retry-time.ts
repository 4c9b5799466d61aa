const SECOND = 1000;
const MINUTE = 60 * SECOND;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const YEAR = 365 * DAY;
const UNITS: Record<string, number> = { ms: 1, milli: 1, s: SECOND, m: MINUTE, h: HOUR, d: DAY };

const LEAD = '(?:try again|retry|resets?)';
const AMOUNT = /(\d+(?:\.\d+)?) ?(ms|milli|[smhd])[a-z]*/gi;
/** "try again in 1m20.5s", "reset after 4h12m3s", "resets in 2 days, 3 hours". */
const DELAY = new RegExp(`${LEAD} (?:in|after) ((?:${AMOUNT.source}[ ,]*(?:and )?)+)`, 'i');
/** "try again at 3:45 PM", "try again at Jan 5th, 2027 3:45 PM", "resets 3am", "resets Jan 5, 3am". */
const CLOCK = new RegExp(
  `${LEAD} (?:at )?(?:(?<month>[a-z]{3}) (?<day>\\d+)[a-z]*,? (?:(?<year>\\d{4}),? )?(?:at )?)?` +
    '(?<hour>\\d{1,2})(?::(?<minute>\\d\\d))?\\s?(?<half>[ap])m',
  'i',
);
const TIMESTAMP = new RegExp(`${LEAD} at (\\d{4}-\\d\\d-\\d\\dT[\\d:.]+(?:Z|[+-]\\d\\d:\\d\\d))`, 'i');
/** `"resets_at": 1798520310`, in the body of OpenAI's answer. */
const EPOCH = /"resets_at": ?(\d{10})\b/;

/** When a provider's message says to try again, in milliseconds since 1970. */
export function retryTimeIn(message: string, now: number): number | undefined {
  const epoch = EPOCH.exec(message)?.[1];
  if (epoch) return Number(epoch) * SECOND;
  const delay = DELAY.exec(message)?.[1];
  if (delay) {
    const parts = [...delay.matchAll(AMOUNT)];
    return parts.reduce((time, [, amount, unit = '']) => time + Number(amount) * (UNITS[unit.toLowerCase()] ?? 0), now);
  }
  const clock = CLOCK.exec(message)?.groups;
  return (clock ? localTime(clock, now) : Date.parse(TIMESTAMP.exec(message)?.[1] ?? '')) || undefined;
}

/** Agent programs print this machine's time, and cut off the seconds. */
function localTime({ month, day, year, hour, minute, half = '' }: Record<string, string>, now: number): number {
  const date = new Date(month ? `${month} ${day} ${year ?? new Date(now).getFullYear()}` : now);
  date.setHours((Number(hour) % 12) + (/p/i.test(half) ? 12 : 0), Number(minute ?? 0) + 1, 0, 0);
  // A time that has only just passed means that the provider is late, and not tomorrow.
  if (!month && date.getTime() < now - HOUR) date.setDate(date.getDate() + 1);
  // Without a year, the nearest such date is meant: Jan 5, said in December, is next year's.
  if (month && !year) date.setFullYear(date.getFullYear() + Math.round((now - date.getTime()) / YEAR));
  return date.getTime();
}
