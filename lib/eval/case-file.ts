import { existsSync } from 'node:fs';
import { parse, stringify } from 'yaml';
import * as z from 'zod';
import { describeIssues, messageOf, UsageError } from '../base/errors.ts';
import { readRaw, readText, writeAtomic } from '../base/files.ts';
import { oneLine } from '../base/text.ts';
import { MAX_REQUEST_CHARS } from '../workflows/request.ts';

const MAX_FILE_BYTES = 200 * 1024 * 1024;
const HEADER = '# The cases of `lemnos eval`. Reword a request, delete a case or add your own: a commit is enough.\n';

const word = z.string().trim().min(1);
const id = word.regex(/^\w[\w.-]{0,99}$/, 'Use letters, digits, dots, dashes and underscores');
const request = word.max(MAX_REQUEST_CHARS);

const CaseEntry = z
  .strictObject({
    id: id.optional(),
    /** The commit that holds the fix and the hidden tests. */
    commit: word.optional(),
    /** Where the work starts. The commit's parent when absent. */
    base: word.optional(),
    /** The commit's message when absent. */
    request: request.optional(),
    /** The fix and the hidden tests as diffs against `base`, for a case that has no commit. */
    patch: z.string().optional(),
    testPatch: z.string().optional(),
  })
  .refine(
    ({ commit, base, request, patch, testPatch }) =>
      commit ? !patch && !testPatch : base && request && patch && testPatch,
    'Give either a commit, or a base, a request, a patch and a testPatch',
  );
/** A case as a person writes it. */
export type CaseEntry = z.output<typeof CaseEntry>;

const SweBenchInstance = z
  .object({ instance_id: id, base_commit: word, problem_statement: request, patch: z.string(), test_patch: z.string() })
  .transform(
    (instance): CaseEntry => ({
      id: instance.instance_id,
      base: instance.base_commit,
      request: instance.problem_statement,
      patch: instance.patch,
      testPatch: instance.test_patch,
    }),
  );

export function isSweBench(path: string): boolean {
  return /\.jsonl$/i.test(path);
}

/** Reads a YAML list of cases, or SWE-bench's JSONL. A missing file holds none. */
export function readCaseFile(path: string): CaseEntry[] {
  const text = readText(path, MAX_FILE_BYTES) ?? '';
  if (isSweBench(path)) {
    const lines = text.split('\n');
    return lines.flatMap((line, at) =>
      line.trim() ? checked(`${path}, line ${at + 1}`, () => SweBenchInstance.parse(JSON.parse(line))) : [],
    );
  }
  // The failsafe schema keeps a hash such as 1234e56 from being read as a number.
  const entries = checked(path, () => z.array(z.unknown()).parse(parse(text, { schema: 'failsafe' }) || []));
  return entries.map((entry, at) => checked(`${path}, case ${at + 1}`, () => CaseEntry.parse(entry)));
}

/** Adds cases to the end of the file, and leaves what it holds as it is. */
export async function appendCases(path: string, entries: CaseEntry[]): Promise<void> {
  const earlier = existsSync(path) ? `${readRaw(path, MAX_FILE_BYTES)}\n` : HEADER;
  const text = earlier + stringify(entries, { lineWidth: 0 });
  checked(`${path} is not a list with a dash before each case, so none can be added`, () => parse(text));
  await writeAtomic(path, text);
}

function checked<Value>(place: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    const problem = error instanceof z.ZodError ? describeIssues(error) : oneLine(messageOf(error));
    throw new UsageError('bad-cases', `${place}: ${problem.replace(/\.$/, '')}. Correct it, and run again.`);
  }
}
