// Nearly every file is as a tool wrote it, and one pattern reads such front matter several times faster than the
// line-by-line reader. Whatever the pattern does not match goes to that reader, and a property test keeps them equal.
import type { Ticket } from '../ticket.ts';
import { KEYS } from './schema.ts';
import type { Kind } from './values.ts';

const JSON_STRING = String.raw`"[^"\\\0-\x1f]*(?:\\(?:["\\/bfnrt]|u[\da-f]{4})[^"\\\0-\x1f]*)*"`;

const PATTERNS: Record<Kind, string> = {
  text: String.raw`(?!Null\n|NULL\n)[A-Za-z\d][^\n]*(?<!\s)|${JSON_STRING}`,
  word: '[a-z-]+',
  time: String.raw`[\d:.TZ+-]+`,
  number: String.raw`\d{1,9}`,
  flag: 'true|false',
  list: String.raw`\[(?:${JSON_STRING}(?:,${JSON_STRING})*)?\]`,
};

const NAMES = [...KEYS.keys()];
const KINDS = [...KEYS.values()];
const LINES = Array.from(KEYS, ([key, kind]) => `(?:${key}: (?:null|(${PATTERNS[kind]}))\n)?`);
const USUAL = new RegExp(`^---\n${LINES.join('')}---(?=\n)`);

/** Sets the ticket's fields and returns where the closing `---` ends, unless the front matter is unusual. */
export function readUsualFields(ticket: Ticket, text: string): number | undefined {
  const match = USUAL.exec(text);
  if (!match) return undefined;
  const fields = ticket as unknown as Record<string, unknown>;
  for (let index = 0; index < NAMES.length; index++) {
    const value = match[index + 1];
    if (value === undefined) continue;
    const kind = KINDS[index];
    const isJson = value[0] === '"' || kind === 'list' || kind === 'flag';
    fields[NAMES[index] as string] = isJson ? JSON.parse(value) : kind === 'number' ? Number(value) : value;
  }
  return match[0].length;
}
