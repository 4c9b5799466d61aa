import { type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { UsageError } from './errors.ts';
import { cleanText } from './files.ts';

/** Parses JSON with comments. An empty file is an empty object, and `path` names the file in errors. */
export function parseJsonc(raw: string, path: string): unknown {
  const text = cleanText(raw);
  const errors: ParseError[] = [];
  const value = parse(text, errors, { allowTrailingComma: true, allowEmptyContent: true }) ?? {};
  if (!errors[0]) return value;
  const line = text.slice(0, errors[0].offset).split('\n').length;
  const cause = printParseErrorCode(errors[0].error);
  throw new UsageError('bad-config', `${path} is not valid JSON: ${cause} on line ${line}. Correct that line.`);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}
