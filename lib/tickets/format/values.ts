import { tryJson } from '../../base/text.ts';
// Front matter here is not YAML: real titles hold `: ` and ` #`, unquoted. We read that, and the YAML that people type,
// and write only what both a YAML parser and the lenient JSON parser of other ticket tools read back unchanged.

/**
 * The kinds of value. A `word` is one of a fixed set, so its letter case means nothing, and a `#` after it starts a
 * comment.
 */
export type Kind = 'text' | 'word' | 'time' | 'number' | 'flag' | 'list';
export type Value = string | number | boolean | string[] | null;

const PLAIN = /^(?!null|true|false|(?:y|n|yes|no|on|off|e[-+]?\d+)$|.*\/\/)\p{L}[\p{L}\p{N} _.,/()+@-]*(?<! )$/iu;
const QUOTED = /^("(?:[^"\\]|\\.)*"|'(?:[^']|'')*')(?:\s+#.*)?$/s;
const FLOW_ITEM = /\s*("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^,]+)/g;
const TRAILING_COMMENT = /\s#.*$/s;
const NULLS = new Set(['', '~', 'null', 'Null', 'NULL']);

/** Reads a value from `rest`, after the key's colon, and the `more` lines that continue it. Null means the default. */
export function readValue(kind: Kind, rest: string, more: string[]): Value {
  if (kind === 'list') return readList(rest, more);
  if (kind === 'text') return readText(rest, more);
  const value = readText(rest.includes('#') ? rest.replace(TRAILING_COMMENT, '') : rest, more);
  if (value === null || kind === 'time') return value;
  if (kind === 'number') return Math.trunc(Number(value)) || 0;
  return kind === 'flag' ? /^(true|yes|on)$/i.test(value) : asWord(value);
}

/** Normalises a fixed word: `In Progress` becomes `in-progress`. */
export function asWord(text: string): string {
  return text.toLowerCase().replace(/[ _]+/g, '-');
}

/** Formats what follows the key's colon. A comment that stood after the `previous` value stays. */
export function writeValue(kind: Kind, value: Value, previous = ''): string {
  const isBare = typeof value === 'string' && (kind === 'time' || PLAIN.test(value));
  const comment = kind === 'text' || kind === 'list' ? undefined : /\s+#.*$/.exec(previous)?.[0];
  return ` ${isBare ? value : toJson(value)}${comment ?? ''}`;
}

/** Formats JSON on one line, without null members, escaped as the format has it and as YAML needs. */
export function toJson(value: unknown): string {
  return JSON.stringify(value, (key, member) => (key && member === null ? undefined : member)).replace(
    /[<>&='\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

function readText(rest: string, more: string[]): string | null {
  const first = rest.trim();
  if (more.length === 0) return NULLS.has(first) ? null : unquote(first);
  const lines = more.map((line) => line.trim());
  if (/^[|>][+-]?$/.test(first)) return lines.join(first[0] === '|' ? '\n' : ' ');
  return unquote([first, ...lines].join(' ').trim());
}

function unquote(text: string): string {
  const quoted = (text[0] === '"' || text[0] === "'") && QUOTED.exec(text)?.[1];
  if (!quoted) return text;
  if (quoted[0] === "'") return quoted.slice(1, -1).replaceAll("''", "'");
  return String(tryJson(quoted) ?? quoted.slice(1, -1));
}

function readList(rest: string, more: string[]): string[] {
  const block = more.join('\n');
  if (/^\s*-/.test(block)) {
    const items = block.split(/^[ \t]*-(?=\s|$)/m).map((item) => item.trim().split('\n'));
    return items.flatMap(([first = '', ...others]) => readText(first, others) ?? []);
  }
  const text = (rest + block).trim();
  const json = tryJson(text);
  if (Array.isArray(json)) return json.map((item) => (typeof item === 'string' ? item : JSON.stringify(item)));
  const items = /^\[(.*)\]/s.exec(text)?.[1] ?? text.replace(/^#.*/, '');
  return [...items.matchAll(FLOW_ITEM)].flatMap(([, item = '']) => readText(item, []) ?? []);
}
