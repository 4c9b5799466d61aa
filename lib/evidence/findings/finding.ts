import { oneLine, printable, truncate } from '../../base/text.ts';
import { withoutSecrets } from './secrets.ts';

const MAX_EXAMPLES = 5;
const MAX_EXAMPLE_CHARS = 200;

export interface Finding {
  kind: string;
  /** The same fault gives the same text in a later round. */
  text: string;
}

/** One finding for all the places that share a fault, or none when there are no such places. */
export function grouped(kind: string, headline: string, places: string[]): Finding[] {
  const distinct = [...new Set(places)].sort();
  if (distinct.length === 0) return [];
  const rest = distinct.length > MAX_EXAMPLES ? `; and ${distinct.length - MAX_EXAMPLES} more` : '';
  return [{ kind, text: `${headline}: ${distinct.slice(0, MAX_EXAMPLES).map(excerpt).join('; ')}${rest}.` }];
}

/** Text from the project's files, made fit for a sentence. */
export function excerpt(text: string): string {
  return truncate(printable(oneLine(withoutSecrets(text))), MAX_EXAMPLE_CHARS);
}
