// Turns what was typed after a slash command into the arguments that a shell would have passed.
import type { Context, Operation } from '../../operations/operation.ts';
import { type Field, fieldsOf } from '../cli/arguments.ts';

interface Word {
  /** The word without the quotes that held it together. */
  value: string;
  typed: string;
  start: number;
}

/** The flag whose text runs to the end of the line, and so needs no quotes. */
const REVISE = '--revise';

/** The one flag of every command that a chat takes too. */
const SANDBOX: Field = { key: 'sandbox', flag: 'sandbox', schema: {}, types: ['boolean'], required: false };

/** A flag with at most one value is a request for help or a typing error, and never a sentence. */
const LONE_FLAG = /^--?[a-z][\w-]*(?:[= ]\S+)?$/;

/** Words, where quotes at the start of one hold it together. An apostrophe or a backslash is just a character. */
export function splitWords(text: string): string[] {
  return valuesOf(readWords(text));
}

/** Free text stays exactly as typed. Only the operation's own flags, before or after it, are taken out. */
export async function toArguments(line: string, operation: Operation, context: Context): Promise<string[]> {
  const words = readWords(line);
  const fields = [...fieldsOf(operation), SANDBOX];
  const { positional = [] } = operation;
  const endsInText = fields.some(({ key, types }) => positional.includes(`${key}...`) && !types.includes('array'));
  const revises = fields.some(({ flag }) => `--${flag}` === REVISE);
  if (!endsInText && !revises) return valuesOf(words);

  const flags = fields.filter(({ key, flag }) => `--${flag}` !== REVISE && !positional.includes(`${key}...`));
  const end = startOfClosingFlags(words, flags);
  const found = words.findIndex(({ typed }) => typed === '--' || (revises && typed.split('=')[0] === REVISE));
  const marker = found < 0 || found >= end ? end : found;
  const operands = withoutFlags(words.slice(0, marker), flags);
  // In `/auto_task 10 --revise …`, the one word before the flag names a document. After more, the flag is just a word.
  const hasFlag = marker < end && words[marker]?.typed !== '--';
  const isRevision = !endsInText || (hasFlag && operands.length <= 1);
  const count = isRevision
    ? await (operation.startOfRevision?.(valuesOf(operands), context) ?? operands.length)
    : positional.length - 1;

  const textFrom = (offset: number) => line.slice(offset, words[end]?.start).trim();
  const withText = (at: number, text: string) => [
    ...valuesOf([...words.slice(0, at), ...words.slice(end)]),
    ...(isRevision ? [`${REVISE}=${text}`] : ['--', text]),
  ];

  const first = operands[count];
  if (first) {
    const text = textFrom(first.start);
    return LONE_FLAG.test(text) ? valuesOf(words) : withText(words.indexOf(first), text);
  }
  const flag = words[marker];
  if (!flag || marker === end) return valuesOf(words);
  const text = textFrom(flag.start + (/^[\w-]+=?/.exec(flag.typed)?.[0].length ?? 0));
  const isShellStyle = hasFlag && isOneValue(readWords(text), operands.length, positional.length);
  return isShellStyle ? valuesOf(words) : withText(marker, text);
}

/** Whether a flag's text is given as in a shell: one word or one quoted string, which arguments may follow. */
function isOneValue([value, ...rest]: Word[], given: number, positions: number): boolean {
  if (!value || !rest[0]) return true;
  if (given + rest.length > positions) return false;
  const namesDocument = /^\d[\d_]*$|\.md$/.test(rest[0].value);
  return /\s/.test(value.value) || (given === 0 && namesDocument);
}

function readWords(text: string): Word[] {
  return [...text.matchAll(/(--[\w-]+=)?(?:"([^"]*)"|'([^']*)'|“([^”]*)”)(?!\S)|\S+/g)].map((match) => {
    const [typed, flag = '', ...inQuotes] = match;
    const inner = inQuotes.find((part) => part !== undefined);
    return { value: inner === undefined ? typed : flag + inner, typed, start: match.index };
  });
}

function valuesOf(words: Word[]): string[] {
  return words.map(({ value }) => value);
}

/** How many words the flag at that place takes up, or zero when there is none. */
function flagLength(words: Word[], at: number, flags: Field[]): number {
  const [, name, equals] = /^--([\w-]+)(=|$)/.exec(words[at]?.typed ?? '') ?? [];
  const isSwitch = ({ types }: Field) => types.includes('boolean');
  const field = flags.find((each) => name === each.flag || (isSwitch(each) && name === `no-${each.flag}`));
  if (!field) return 0;
  return equals || (isSwitch(field) && !/^(?:true|false)$/.test(words[at + 1]?.typed ?? '')) ? 1 : 2;
}

function withoutFlags(words: Word[], flags: Field[]): Word[] {
  return words.filter((_, at) => flagLength(words, at, flags) === 0 && flagLength(words, at - 1, flags) < 2);
}

function startOfClosingFlags(words: Word[], flags: Field[]): number {
  let end = words.length;
  for (;;) {
    if (flagLength(words, end - 2, flags) === 2) end -= 2;
    else if (flagLength(words, end - 1, flags) === 1) end -= 1;
    else return end;
  }
}
