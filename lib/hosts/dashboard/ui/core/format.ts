import { useEffect, useState } from 'preact/hooks';
import { dollars } from '../../../../base/text.ts';
import { hasUnknownCost, type Spend } from '../../../../runs/spend.ts';
import { t } from './i18n.ts';
import { language } from './preferences.ts';

export { dollars } from '../../../../base/text.ts';
export { formatScore } from '../../../../runs/describe.ts';

export function count(value: number): string {
  return value.toLocaleString(language.value);
}

export function cost(spend: Spend): string {
  const { costUsd, tokens } = spend;
  if (!hasUnknownCost(spend)) return dollars(costUsd);
  if (costUsd > 0) return t('{cost} + unknown', { cost: dollars(costUsd) });
  return tokens ? t('{n} tokens, cost unknown', { n: tokens }) : t('cost unknown');
}

export function duration(milliseconds: number): string {
  const seconds = Math.max(0, milliseconds / 1000);
  if (seconds < 60) return t('{s}s', { s: Number(seconds.toFixed(seconds < 10 ? 1 : 0)) });
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? t('{m}m {s}s', { m: minutes, s: Math.floor(seconds % 60) })
    : t('{h}h {m}m', { h: Math.floor(minutes / 60), m: minutes % 60 });
}

const UNITS = [
  ['day', 86_400_000],
  ['hour', 3_600_000],
  ['minute', 60_000],
] as const;

export function ago(time: string | null, now = Date.now()): string {
  const elapsed = now - Date.parse(time ?? '');
  if (Number.isNaN(elapsed)) return time ?? '';
  const [unit, size] = UNITS.find(([, size]) => elapsed >= size) ?? [];
  if (!unit || !size) return t('just now');
  return new Intl.RelativeTimeFormat(language.value, { style: 'short' }).format(-Math.floor(elapsed / size), unit);
}

/** Returns the current time, and renders the component again at each interval. */
export function useNow(everyMs: number): number {
  const [, tick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => tick(Date.now()), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
  return Date.now();
}
