import { UsageError } from '../base/errors.ts';
import { oneLine, truncate } from '../base/text.ts';
import { Markdown } from '../documents/markdown.ts';

export const MAX_REQUEST_CHARS = 100_000;

/** The template part that copies a request into its task or feature, word for word. */
export const ORIGINAL_REQUEST = 'original-request';

/** What a person asked for, in a command's arguments and in the chat before it. */
export interface Request {
  text: string;
  conversation: string;
}

export function makeRequest(text = '', conversation = ''): Request {
  if (!text.trim() && !conversation.trim()) {
    throw new UsageError('empty-request', 'There is nothing to work from. Describe the change after the command.');
  }
  if (text.length > MAX_REQUEST_CHARS) {
    throw new UsageError(
      'too-large',
      `The text is over ${MAX_REQUEST_CHARS} characters. Save it in a file, and name that file.`,
    );
  }
  // The end of a long chat holds what was decided.
  const kept = conversation.length > MAX_REQUEST_CHARS ? `[…]${conversation.slice(-MAX_REQUEST_CHARS)}` : conversation;
  return { text: text.trim(), conversation: kept };
}

/** The words that the part `ORIGINAL_REQUEST` copied into a document. */
export function originalRequestIn(document: string): string | undefined {
  return new Markdown(document).section('Original Request')?.nodes.find((node) => node.type === 'code')?.value;
}

export function subjectOf({ text, conversation }: Request): string {
  return truncate(oneLine(text || conversation), 60);
}
