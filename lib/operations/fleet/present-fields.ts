import { table } from '../../base/text.ts';

export function presentFields(fields: object): string {
  const shown = Object.entries(fields).filter(([, value]) => (value ?? '') !== '' && String(value) !== '');
  const text = (value: unknown) =>
    Array.isArray(value)
      ? value.map((item) => (item instanceof Object ? Object.values(item).join(' ') : item)).join('; ')
      : String(value);
  return table(shown.map(([key, value]) => [key, text(value)]));
}
