import * as z from 'zod';
import { cleanText } from '../../base/files.ts';
import { truncate, tryJson } from '../../base/text.ts';
import { readPath, type Step } from '../../evidence/browser/path.ts';
import { OBJECT_START, objectAt } from '../../runs/find-json.ts';
import { REASONING } from '../../runs/json-reply.ts';
import { choice, OptionalList, Text } from '../replies.ts';

const MAX_TEXT_CHARS = 4000;
const MAX_ITEMS = 10;
/** Only the end of a reply is searched, however long the coder rambles. */
const MAX_CLOSING_CHARS = 30_000;

/** What a coder says of its turn. It is a claim: what the coder did is read from the tree. */
export interface CoderReply {
  status: 'done' | 'blocked' | 'plan-wrong' | 'no-change';
  summary: string;
  question?: string;
  options?: string[];
  /** Its objections to the issues that it was asked to fix. */
  disputes?: string[];
  /** The way to its change in the served app, or why the one that it gave is refused. */
  browse?: Step[];
  browseProblem?: string;
}

/** A dispute is text, or an object such as `{ issue, reason }`. */
const Dispute = z.union([
  Text,
  z.record(z.string(), z.coerce.string()).transform((parts) => Object.values(parts).join(': ')),
]);

const ClosingBlock = z.object({
  status: choice(['done', 'blocked', 'plan-wrong', 'no-change']),
  summary: Text.optional().catch(undefined),
  question: Text.optional().catch(undefined),
  options: OptionalList.catch([]),
  disputes: z.array(Dispute).catch([]),
  browse: z.unknown().optional(),
});

/** Reads the closing JSON block. A reply without one is `done`, and is its own summary: no coder is paid to restate. */
export function readCoderReply(reply: string): CoderReply {
  const text = cleanText(reply).replace(REASONING, '').trim();
  const { block, start } = closingBlockOf(text) ?? { start: text.length };
  const short = (part: string) => truncate(part, MAX_TEXT_CHARS);
  const summary = short(
    block?.summary ??
      text
        .slice(0, start)
        .replace(/`{3,}\w*\s*$/, '')
        .trim(),
  );
  if (!block) return { status: 'done', summary };
  const [options, disputes] = [block.options, block.disputes].map((list) => list.slice(0, MAX_ITEMS).map(short));
  const question = block.question && short(block.question);
  return { status: block.status, summary, question, options, disputes, ...readPath(block.browse) };
}

/** The last JSON object with a known status that begins a line or ends the reply. */
function closingBlockOf(text: string) {
  const offset = Math.max(0, text.length - MAX_CLOSING_CHARS);
  // Each brace is tried alone, since a coder may quote a fragment that is never closed.
  for (const { index } of [...text.slice(offset).matchAll(OBJECT_START)].reverse()) {
    const start = offset + index;
    const json = objectAt(text, start);
    const block = ClosingBlock.safeParse(tryJson(json)).data;
    if (!block) continue;
    // In mid-sentence, an object is only quoted.
    const beginsLine = !text.slice(text.lastIndexOf('\n', start) + 1, start).trim();
    if (beginsLine || start + json.length === text.length) return { block, start };
  }
  return undefined;
}
