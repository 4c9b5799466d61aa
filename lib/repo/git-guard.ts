import { LemnosError } from '../base/errors.ts';
import { shellWord } from '../base/text.ts';
import { type Checkout, git, tryGit } from './git.ts';
import { readIndex, type SavedIndex, withIndexCopy } from './snapshot.ts';

interface Head {
  commit: string;
  branch: string;
}

/**
 * Notes HEAD and the index of a fleet's worktree before an agent's turn. Whatever happens to them can only be the
 * agent's doing, so the function that it returns undoes it.
 */
export async function guardOwnBranch(checkout: Checkout): Promise<() => Promise<void>> {
  const [before, hasStaged] = await Promise.all([readHead(checkout), watchIndex(checkout)]);
  return async () => {
    const after = await readHead(checkout);
    if (after.branch !== before.branch) throw leftBranch(checkout, before.branch);
    if (after.commit !== before.commit || (await hasStaged()))
      await git(checkout.top, ['reset', '--quiet', before.commit]);
  };
}

/** The error for a fleet's worktree that is off its branch. A bare `git switch` would move the user's own checkout. */
export function leftBranch({ top }: Checkout, branch: string): LemnosError {
  return new LemnosError(
    'head-moved',
    `The job's worktree was switched away from ${branch}, so nothing was committed there. Put it back with \`git -C ${shellWord(top)} switch ${branch}\`.`,
  );
}

/**
 * Notes HEAD and the index of the user's checkout before an agent's turn. The user may stage and commit meanwhile, so
 * nothing is undone: the function that it returns gives notes on what happened. It throws when the turn ended on
 * another branch's commit, or when `isAllCommitted` says that a commit took all that the turn changed.
 */
export async function watchUserBranch(checkout: Checkout) {
  const [before, hasStaged] = await Promise.all([readHead(checkout), watchIndex(checkout)]);
  return async (isAllCommitted: () => Promise<boolean>): Promise<string[]> => {
    const after = await readHead(checkout);
    if (after.commit === before.commit)
      return (await hasStaged()) ? ["Files were staged during the coder's turn, and are left staged."] : [];
    const isFirstCommit = !before.commit;
    if ((after.branch !== before.branch && !isFirstCommit) || (await isAllCommitted())) throw headMoved(before, after);
    return [`${describeMove(before, after)} Whatever changed in that turn was reviewed, committed or not.`];
  };
}

async function readHead({ top }: Checkout): Promise<Head> {
  const { ok, stdout } = await tryGit(top, ['rev-parse', 'HEAD', '--abbrev-ref', 'HEAD']);
  const [commit = '', branch = ''] = ok ? stdout.split('\n') : [];
  return { commit: commit.slice(0, 12), branch };
}

/** Returns a function that says whether anything has been staged since. */
async function watchIndex(checkout: Checkout): Promise<() => Promise<boolean>> {
  const before = await readIndex(checkout);
  const entries = (index: SavedIndex | undefined) =>
    withIndexCopy(index, (env) => git(checkout.top, ['ls-files', '--stage'], { env }));
  return async () => {
    const after = await readIndex(checkout);
    // Different bytes are not enough: `git status` rewrites them without staging anything.
    return !(before && after?.bytes.equals(before.bytes)) && (await entries(before)) !== (await entries(after));
  };
}

function headMoved(before: Head, after: Head): LemnosError {
  return new LemnosError('head-moved', `${describeMove(before, after)} Then resume.`);
}

function describeMove(before: Head, after: Head): string {
  const undo = !before.commit
    ? 'git update-ref -d HEAD'
    : before.branch === after.branch
      ? `git reset ${before.commit}`
      : `git switch ${before.branch}`;
  return `HEAD moved to ${after.commit} on ${after.branch} during an agent's turn, and agents may not commit. If that was not you, undo it with \`${undo}\`, which keeps the files.`;
}
