import { language } from './preferences.ts';
import { russianLabel } from './russian-labels.ts';
import { PHRASES } from './russian-phrases.ts';
import { WORDS } from './russian-words.ts';

/** The English text is its own key, so a phrase without a translation does not compile. */
export type Phrase = keyof typeof PHRASES;

export function t(phrase: Phrase, values: Record<string, string | number> = {}): string {
  const text: string = language.value === 'ru' ? PHRASES[phrase] : phrase;
  return text.replace(/\{(\w+)\}/g, (_, name) => (values[name] ?? '').toLocaleString(language.value));
}

const ENGLISH_WORDS = new Map([
  ['product-backlog', 'Backlog'],
  ['sprint-backlog', 'Planned'],
  ['plan-short', 'Plan fell short'],
  ['code-short', 'Code fell short'],
  ['COMPLETED', 'In merge queue'],
  ['MERGED', 'Landed'],
  ['FAILED', 'Blocked'],
  ['nothing-ready', 'Nothing was ready'],
  ['excused', 'Accepted by the reviewer'],
  ['pm', 'PM'],
  ['orch', 'Code'],
  ['auto', 'Goal'],
]);

/** A status, stage or other stored word, for a person to read. Files may hold words that we do not know. */
export function word(stored: string): string {
  const russian = language.value === 'ru' && Object.hasOwn(WORDS, stored) ? WORDS[stored] : undefined;
  const spaced = stored.slice(0, 1).toUpperCase() + stored.slice(1).toLowerCase().replaceAll('-', ' ');
  return russian ?? ENGLISH_WORDS.get(stored) ?? spaced;
}

/** A step, a phase or another fixed label that the server gives as English text. */
export function label(english: string): string {
  return language.value === 'ru' ? russianLabel(english) : english;
}
