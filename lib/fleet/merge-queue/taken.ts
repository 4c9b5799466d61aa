// Finds the commits of the integration branch that another history has taken, by any means and at any time.
import { LOCKFILE, SKIP_HUGE_FILES } from '../../repo/diff.ts';
import { git, nulSeparated } from '../../repo/git.ts';
import { jobTrailer, trailerIn } from './commit-message.ts';
import type { Commit } from './integration.ts';
import { type FileMarks, PATCH_COMMAND, readMarks } from './patch-marks.ts';

/** More paths than this may not fit on a command line. */
const MAX_PATHS = 1000;

/**
 * Those of `commits` that are in the history of `heads`, each with the files that were not taken with it. Every commit
 * of that history counts, and not only its last tree, so work that was taken and then removed stays taken.
 */
export async function takenBy(
  top: string,
  heads: string[],
  commits: Commit[],
  tip: string,
): Promise<Map<string, string[]>> {
  const taken = new Map<string, string[]>();
  if (heads.length === 0 || commits.length === 0) return taken;
  const lines = (revisions: string[]) => ({ input: `${revisions.join('\n')}\n` });
  const [lacking, log] = await Promise.all([
    git(top, ['rev-list', '--stdin'], lines([tip, ...heads.map((head) => `^${head}`)])),
    git(top, ['log', '--stdin', '--no-show-signature', '--format=%H %B', '-z'], lines([...heads, `^${tip}`])),
  ]);
  for (const { commit } of commits) if (!lacking.includes(commit)) taken.set(commit, []);
  const rest = commits.filter(({ commit }) => !taken.has(commit));
  if (!log || rest.length === 0) return taken;

  const patches = async (ids: string[], paths: string[] = []) => {
    const command = [...PATCH_COMMAND, '--', ...paths.map((path) => `:(top,literal)${path}`)];
    return readMarks(await git(top, command, { ...lines(ids), settings: [SKIP_HUGE_FILES] }));
  };
  const ours = await patches(rest.map(({ commit }) => commit));
  const paths = [...new Set([...ours.values()].flatMap(withoutLockfiles).map(({ path }) => path))];
  const theirCommits = nulSeparated(log).map((entry) => entry.split(' ', 1).join());
  const theirs = paths.length ? await patches(theirCommits, paths.length > MAX_PATHS ? [] : paths) : [];
  const seen = new Set([...theirs.values()].flat().flatMap(({ made }) => made));

  // Newest first, because a squash never shows the lines of one ticket that a later one replaced.
  for (const { commit, message } of rest.toReversed()) {
    const files = withoutLockfiles(ours.get(commit) ?? []);
    const job = trailerIn(message, 'Job');
    if (!(job && log.includes(jobTrailer(job))) && !isMostlyIn(files, seen)) continue;
    const missing = files.filter((file) => shareIn([file], seen) === 0).map(({ path }) => path);
    taken.set(commit, missing);
    for (const mark of files.flatMap(({ undone }) => undone)) seen.add(mark);
  }
  return taken;
}

/** Whoever takes half of a change, or a file that it made, has chosen to do without the rest. */
function isMostlyIn(files: FileMarks[], seen: Set<string>): boolean {
  return shareIn(files, seen) >= 0.5 || files.some((file) => file.isNew && shareIn([file], seen) > 0.5);
}

function shareIn(files: FileMarks[], seen: Set<string>): number {
  const pieces = files.flatMap((file) => file.pieces);
  return pieces.filter((marks) => marks.some((mark) => seen.has(mark))).length / (pieces.length || 1);
}

/** Two people who add one package write the same hundreds of lines there. */
function withoutLockfiles(files: FileMarks[]): FileMarks[] {
  const source = files.filter(({ path }) => !LOCKFILE.test(path));
  return source.length ? source : files;
}
