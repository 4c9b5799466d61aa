import type * as z from 'zod';
import { describeIssues } from '../base/errors.ts';
import { cleanText } from '../base/files.ts';
import { MAX_DOCUMENT_BYTES } from '../documents/documents.ts';
import { InvalidReply } from './agent-step.ts';
import { findJson } from './find-json.ts';

/** Some models put their reasoning, drafts and all, before the reply. */
export const REASONING = /^\s*<(think|thinking)>.*?<\/\1>/s;

/** Reads JSON out of the chatter and fences that models put round it. */
export function jsonReply<Answer>(schema: z.ZodType<Answer>): (reply: string) => Answer {
  return (reply) => {
    const json = findJson(replyText(reply), (value) => schema.safeParse(value).success);
    const { data, error } = schema.safeParse(json);
    if (error) throw new InvalidReply(`The JSON does not have the form asked for: ${describeIssues(error)}`);
    return data;
  };
}

/** A reply without the model's reasoning, unless it is too long to use. */
export function replyText(reply: string): string {
  if (Buffer.byteLength(reply) > MAX_DOCUMENT_BYTES / 2) {
    throw new InvalidReply(`The reply is over ${MAX_DOCUMENT_BYTES / 2} bytes. Make it much shorter.`);
  }
  return cleanText(reply).replaceAll('\0', '').replace(REASONING, '').trim();
}
