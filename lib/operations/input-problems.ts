import type * as z from 'zod';
import { asSentence, oneLine, plural, truncate } from '../base/text.ts';

const KINDS: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'an object',
  record: 'an object',
};

/** Says in a sentence what is wrong with one input. zod must have been asked to report the input. */
export function describeProblem(issue: z.core.$ZodIssue, nameOf: (key: string) => string): string {
  const [key, ...inner] = issue.path.map(String);
  const name = key === undefined ? 'The input' : [nameOf(key), ...inner].join('.');
  if (issue.code === 'custom') return `${name}: ${asSentence(issue.message)}`;
  if (issue.input === undefined) return `${name} is missing.`;
  if (issue.code === 'too_small' && issue.origin !== 'number' && issue.minimum === 1) return `${name} is empty.`;

  const given = truncate(oneLine(JSON.stringify(issue.input)), 40);
  const wanted = expectation(issue);
  return wanted ? `${name} must be ${wanted}, not ${given}.` : `${name} cannot be ${given}.`;
}

function expectation(issue: z.core.$ZodIssue): string | undefined {
  switch (issue.code) {
    case 'invalid_type':
      return KINDS[issue.expected];
    case 'invalid_value':
      return issue.values.length > 1 ? `one of ${issue.values.join(', ')}` : String(issue.values[0]);
    case 'too_small':
      return `${issue.inclusive ? 'at least' : 'more than'} ${amount(Number(issue.minimum), issue.origin)}`;
    case 'too_big':
      return `${issue.inclusive ? 'at most' : 'less than'} ${amount(Number(issue.maximum), issue.origin)}`;
    case 'invalid_format':
      // A schema's own message says more than its pattern does.
      if (!issue.message.startsWith('Invalid')) return `valid (${issue.message})`;
      return issue.format === 'regex' ? `of the form ${issue.pattern}` : `a valid ${issue.format}`;
    case 'invalid_union':
      return issue.errors.flatMap(([first]) => (first && expectation(first)) ?? []).join(' or ') || undefined;
    default:
      return undefined;
  }
}

function amount(limit: number, origin: string): string {
  if (origin === 'string') return plural(limit, 'character');
  return origin === 'array' ? plural(limit, 'item') : String(limit);
}
