import { type Advice, adviceToRun, UsageError } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { createCommit } from '../../repo/commits.ts';
import { git } from '../../repo/git.ts';
import type { Repository } from '../repository.ts';
import { copyCommit } from './carry-over.ts';
import { type Checker, firstFailure, openScratch } from './checker.ts';
import { trailerIn } from './commit-message.ts';
import type { Commit } from './integration.ts';

export interface Removal {
  /** The ticket whose commits are left out. */
  id: string;
  dropped: Commit[];
  /** The integration branch from the first dropped commit on, oldest first. */
  commits: Commit[];
  /** Work on other branches that was forked from one of `commits`. */
  forks: { ticket: string; from: string; tip: string }[];
}

/**
 * Makes the commits again without the dropped ones, and checks the result. No branch moves.
 * Returns what takes the place of each commit and of each fork's tip.
 */
export async function rebuildWithout(
  repository: Repository,
  { id, dropped, commits, forks }: Removal,
  signal: AbortSignal,
  workers: Checker | undefined,
): Promise<Map<string, string>> {
  const {
    checkout: { top },
    identity,
  } = repository;
  const refusal = (code: string, cause: string, advice?: Advice) =>
    new UsageError(code, `${id} was not dropped. ${cause}`, advice);
  const base = commits.at(-1)?.commit ?? '';
  // With a fixed date, a drop that is repeated after a kill makes the very commits that tickets already link to.
  const date = await git(top, ['log', '-1', '--no-show-signature', '--format=%cI', base, '--']);
  const dated = { ...repository, identity: { ...identity, GIT_COMMITTER_DATE: date } };
  const { scratch, checker } = await openScratch(repository, base, signal, workers);
  const copy = async (
    commit: string,
    onto: string,
    message: string,
    explain: (files: string) => string,
    advice?: Advice,
  ) => {
    const picked = await scratch.pick(onto, commit);
    if ('conflicts' in picked) throw refusal('conflict', explain(listed(picked.conflicts)), advice);
    return copyCommit(dated, { commit, message }, picked.tree, onto);
  };
  try {
    const replacements = new Map<string, string>();
    let tip = await git(top, ['rev-parse', `${commits[0]?.commit}^`]);
    for (const each of commits) {
      const { commit, message } = each;
      const name = trailerIn(message, 'Ticket') ?? commit.slice(0, 12);
      if (each.isMerge)
        throw refusal(
          'conflict',
          `The merge ${name} came after it, and cannot be made again. Use \`git revert\` instead.`,
        );
      if (!dropped.includes(each))
        tip = await copy(commit, tip, message, (files) => `${name} conflicts in ${files} without it. Drop that first.`);
      replacements.set(commit, tip);
    }

    const failure = await firstFailure(checker, repository.project, { base, commit: tip }, signal);
    if (failure)
      throw refusal(
        'red-merge',
        `Without it, the rest fails \`${failure.command}\`. Drop the tickets that need it first.`,
      );

    for (const { ticket, from, tip: work } of forks) {
      const message = `wip(${ticket}): without ${id}`;
      const squashed = await createCommit(top, { tree: `${work}^{tree}`, parents: [from], message, identity });
      const explain = (files: string) =>
        `The blocked work of ${ticket} conflicts in ${files} without it. Reset that job first.`;
      const advice = adviceToRun(`fleet reset ${ticket}`);
      const onto = replacements.get(from) ?? from;
      replacements.set(work, work === from ? onto : await copy(squashed, onto, message, explain, advice));
    }
    return replacements;
  } finally {
    await scratch.close();
  }
}
