import * as z from 'zod';
import { Markdown } from '../documents/markdown.ts';
import { InvalidReply } from '../runs/agent-step.ts';
import { replyText } from '../runs/json-reply.ts';

const FENCE = /^[ \t>]*(?:[-*+] +|\d+\. +)?`{3,}[^`\n]*$/gm;

export const Text = z.string().trim().min(1);

/** Models write a list, one string or null where the field is optional. */
export const OptionalList = z
  .union([z.string(), z.array(z.string())])
  .nullish()
  .transform((value) => [value ?? []].flat().filter((item) => item.trim()));

/** One of `choices`, in any letter case. */
export function choice<const Choices extends readonly [string, ...string[]]>(choices: Choices) {
  const spelled = (value: unknown) => choices.find((word) => word.toLowerCase() === String(value).trim().toLowerCase());
  return z.preprocess((value) => spelled(value) ?? value, z.enum(choices));
}

/** An optional list. An entry that cannot be read counts as not given, and costs no attempt. */
export function readableEntries<Schema extends z.ZodType>(entry: Schema) {
  return z
    .array(z.unknown())
    .catch([])
    .transform((entries) =>
      entries.flatMap((each): z.output<Schema>[] => {
        const { success, data } = entry.safeParse(each);
        return success ? [data] : [];
      }),
    );
}

/** Bare text stands for an object with that `text` and nothing else to say. */
export function textAsObject(value: unknown): unknown {
  return typeof value === 'string' ? { text: value } : value;
}

/**
 * Reads a Markdown document out of the chatter and fences that models put round one. One that has its
 * `essential` sections may leave out all the others.
 */
export function documentReply(sections: readonly string[], essential = sections): (reply: string) => string {
  return (reply) => {
    const text = replyText(reply);
    const start = Math.max(0, text.search(/^#{1,2} /m));
    const isFenced = /^`{3,}(?:markdown|md)? *$/im.test(text.slice(0, start));
    const fences = [...text.slice(start).matchAll(FENCE)];
    if (fences.length % 2 !== Number(isFenced))
      throw new InvalidReply('The reply ends inside a code fence, so it was cut off. Give the whole document.');
    const document = text
      .slice(start)
      .slice(0, isFenced ? fences.at(-1)?.index : undefined)
      .trim();

    // A section or two may not apply. Whether they are missed is the reviewer's to judge.
    const markdown = new Markdown(document);
    const missing = sections.filter((name) => !markdown.section(name));
    if (missing.some((name) => essential.includes(name)) && missing.length >= sections.length / 2) {
      throw new InvalidReply(
        `The reply must be the whole document. These sections are missing: ${missing.join(', ')}.`,
      );
    }
    // A cut falls in mid-text. A reply that opens with a heading has only left its first section out.
    const opensWithText = text.slice(0, start).replace(FENCE, '').trim() !== '';
    if (opensWithText && missing.length > 0 && missing[0] === sections[0] && !document.startsWith('# '))
      throw new InvalidReply('The reply has lost its beginning. Give the whole document, from its title on.');
    return `${document}\n`;
  };
}

/** Lets a model answer a request for a revision with the one word UNCHANGED, which stands for `current`. */
export function orUnchanged(current: string, read: (reply: string) => string): (reply: string) => string {
  return (reply) => (/^\W*unchanged\W*$/i.test(replyText(reply)) ? current : read(reply));
}
