import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasCode, messageOf, UsageError } from '../base/errors.ts';
import { ensureIgnoredFolder } from '../base/files.ts';
import { plural } from '../base/text.ts';
import { appendCases, type CaseEntry, isSweBench, readCaseFile } from './case-file.ts';
import { type ValidCase, validate } from './grader.ts';
import { candidateCommits, idOf, MAX_COMMITS, resolveCase } from './history.ts';
import { EVAL_FOLDER, type Origin } from './origin.ts';
import { inPool } from './pool.ts';

const DEFAULT_LIMIT = 10;
/** Bounds a search in which the tests cannot run at all. */
const TRIES_PER_CASE = 5;

export interface SelectionOptions {
  /** The absolute path of the file of cases. */
  casesFile: string;
  /** Search the history even though the file exists, and add to it. */
  find: boolean;
  range: string;
  /** The most cases to find, or to take from the file. */
  limit?: number;
  concurrency: number;
}

export interface Skipped {
  id: string;
  reason: string;
}

export interface Selection {
  cases: ValidCase[];
  skipped: Skipped[];
  /** Tells whether the file of cases has been edited since. */
  fileDigest: string;
}

export function defaultCasesFile(root: string): string {
  return join(root, EVAL_FOLDER, 'cases.yaml');
}

export function digestOf(casesFile: string): string {
  return createHash('sha256')
    .update(JSON.stringify(readCaseFile(casesFile)))
    .digest('hex');
}

/** The cases to run, each tried with and without its fix. Those found in the history are added to the file. */
export async function selectCases(
  origin: Origin,
  { casesFile, find, range, limit, concurrency }: SelectionOptions,
  log: (line: string) => void,
): Promise<Selection> {
  const searches = find || !existsSync(casesFile);
  if (searches) requireSearchable(origin, casesFile, find);
  const entries = readCaseFile(casesFile);
  requireDistinctIds(entries, casesFile);
  const tryAll = (tried: CaseEntry[], most: number) => validateUpTo(origin, tried, { most, concurrency, log });
  const { cases, skipped } = await tryAll(entries, (!searches && limit) || entries.length);

  if (searches) {
    const most = limit ?? DEFAULT_LIMIT;
    const known = new Set([...entries.map(idOf), ...cases.map(({ commit }) => commit)]);
    const candidates = (await candidateCommits(origin.checkout, range))
      .filter((commit) => !known.has(commit) && !known.has(idOf({ commit })))
      .slice(0, Math.max(most, DEFAULT_LIMIT) * TRIES_PER_CASE)
      .map((commit) => ({ commit }));
    const found = await tryAll(candidates, most);
    ensureIgnoredFolder(join(origin.project.root, EVAL_FOLDER));
    const added = found.cases.map(({ commit, request }) => ({ commit, request }));
    if (added.length) await appendCases(casesFile, added);
    cases.push(...found.cases);
    skipped.push(...found.skipped);
  }
  if (cases.length === 0) throw noCases(skipped, searches ? undefined : casesFile);
  return { cases, skipped, fileDigest: digestOf(casesFile) };
}

/** The first `most` valid cases among `entries`, in their order. */
async function validateUpTo(
  origin: Origin,
  entries: CaseEntry[],
  { most, concurrency, log }: { most: number; concurrency: number; log(line: string): void },
) {
  const cases = new Map<CaseEntry, ValidCase>();
  const skipped = new Map<CaseEntry, Skipped>();
  await inPool(entries, Math.min(concurrency, most), async (entry) => {
    if (cases.size >= most) return;
    const id = idOf(entry);
    try {
      const valid = await validate(origin, await resolveCase(origin.checkout, entry));
      cases.set(entry, valid);
      log(`${id}: a case, with ${plural(valid.failToPass.length, 'test')} to make pass`);
    } catch (error) {
      if (!hasCode(error, 'unfit-case', 'too-large')) throw error;
      skipped.set(entry, { id, reason: messageOf(error) });
      log(`${id}: skipped. ${messageOf(error)}`);
    }
  });
  return {
    cases: entries.flatMap((entry) => cases.get(entry) ?? []).slice(0, most),
    skipped: entries.flatMap((entry) => skipped.get(entry) ?? []),
  };
}

function requireSearchable({ project }: Origin, casesFile: string, find: boolean): void {
  if (!find && casesFile !== defaultCasesFile(project.root))
    throw new UsageError('bad-cases', `There is no ${casesFile}. Correct the path, or add --find to make the file.`);
  if (isSweBench(casesFile))
    throw new UsageError('bad-cases', `--find writes YAML, and ${casesFile} is JSONL. Name another file.`);
}

function requireDistinctIds(entries: CaseEntry[], casesFile: string): void {
  const ids = entries.map(idOf);
  const repeated = ids.find((id, at) => ids.indexOf(id) !== at);
  if (repeated) throw new UsageError('bad-cases', `${casesFile} has two cases called ${repeated}. Give one an id.`);
}

function noCases([first, ...others]: Skipped[], casesFile: string | undefined): UsageError {
  const tried = first && `Of ${others.length + 1} tried, none can serve as a case. ${first.id}: ${first.reason}`;
  const empty = casesFile
    ? `${casesFile} holds no case. Add --find to search the history.`
    : `None of the latest ${MAX_COMMITS} commits changes both source and tests. Name others with --range, or write cases for --cases.`;
  const advice = 'If the tests need a build or an install first, give it with --setup.';
  return new UsageError('no-cases', tried ? `${tried} ${advice}` : empty);
}
