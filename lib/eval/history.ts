import { LemnosError, UsageError } from '../base/errors.ts';
import { oneLine } from '../base/text.ts';
import { roleOf } from '../evidence/changes/roles.ts';
import { type Checkout, git, nulSeparated, revision, tryGit } from '../repo/git.ts';
import { makeRequest } from '../workflows/request.ts';
import type { CaseEntry } from './case-file.ts';

export const MAX_COMMITS = 1000;

/** A case with all that its entry left out, and with whole hashes. */
export interface Case extends CaseEntry {
  id: string;
  base: string;
  request: string;
}

/** The commits in `range` that may change both source and tests, newest first, judged by their files' names. */
export async function candidateCommits({ directory }: Checkout, range: string): Promise<string[]> {
  const choice = ['--no-merges', '--min-parents=1', `--max-count=${MAX_COMMITS}`, '--end-of-options', range, '--', '.'];
  const format = ['--format=%x01%H', '--name-only', '--relative', '--no-renames', '--no-show-signature', '-z'];
  const { ok, stdout, stderr } = await tryGit(directory, ['log', ...format, ...choice]);
  if (!ok) {
    const cause = oneLine(stderr).replace(/^fatal: /, '');
    throw new UsageError('bad-range', `git cannot list the commits of ${range}: ${cause}. Name others with --range.`);
  }
  return stdout.split('\x01').flatMap((record) => {
    const [commit = '', ...files] = nulSeparated(record).map((field) => field.trim());
    // Rust keeps tests inside source files.
    const hasTests = files.some((file) => roleOf(file) === 'test' || file.endsWith('.rs'));
    return hasTests && files.some((file) => roleOf(file) === 'source') ? commit : [];
  });
}

export function idOf({ id, commit = '' }: CaseEntry): string {
  return id ?? (/^[\da-f]+$/.test(commit) ? commit.slice(0, 10) : commit.replace(/\W/g, '_'));
}

/** Fills in an entry from the repository. Throws when the repository lacks a commit that it names. */
export async function resolveCase({ top }: Checkout, entry: CaseEntry): Promise<Case> {
  const find = async (name: string) => {
    const hash = await revision(top, `${name}^{commit}`);
    if (!hash) throw unfit(`This repository has no commit ${name}.`);
    return hash;
  };
  const commit = entry.commit && (await find(entry.commit));
  const base = await find(entry.base ?? `${commit}^`);
  const text = entry.request ?? (await git(top, ['log', '-1', '--no-show-signature', '--format=%B', `${commit}`]));
  if (!text.trim()) throw unfit('Its commit has no message.');
  return { ...entry, id: idOf(entry), commit, base, request: makeRequest(text).text };
}

/** The error for an entry that cannot serve as a case. Its message is the reason for skipping it. */
export function unfit(reason: string): LemnosError {
  return new LemnosError('unfit-case', reason);
}
