import { join } from 'node:path';
import { LemnosError } from '../base/errors.ts';
import { type Checkout, git, tryGit } from './git.ts';
import { readIndex, type SavedIndex, withIndexCopy, writeIndex } from './snapshot.ts';

/** Looks again, and returns what it put right. */
export type GitGuard = () => Promise<string | undefined>;

/**
 * Notes HEAD and the index before an agent's turn. Afterwards, a changed index is put back. A moved HEAD is only
 * reported: the commit could be the user's own, and Lemnos never rewrites their history. On a branch of
 * the fleet's it can only be the agent's, and is undone.
 */
export async function guardGitState(checkout: Checkout, { isOurBranch }: { isOurBranch: boolean }): Promise<GitGuard> {
  const [head, index] = await Promise.all([readHead(checkout), readIndex(checkout)]);
  return async () => {
    const [headNow, indexNow] = await Promise.all([readHead(checkout), readIndex(checkout)]);
    if (isOurBranch && headNow.branch === head.branch && headNow.commit !== head.commit) {
      await git(checkout.top, ['reset', '--quiet', '--soft', head.commit]);
    } else if (headNow.commit !== head.commit || headNow.branch !== head.branch) {
      throw new LemnosError('head-moved', headMovedMessage(head, headNow));
    }
    if (index && indexNow?.bytes.equals(index.bytes)) return undefined;
    if ((await entries(checkout, index)) === (await entries(checkout, indexNow))) return undefined;
    await writeIndex(join(checkout.gitDir, 'index'), index);
    return 'Files were staged during the turn. The index is back as it was, and the files are unchanged.';
  };
}

interface Head {
  commit: string;
  branch: string;
}

async function readHead({ top }: Checkout): Promise<Head> {
  const { ok, stdout } = await tryGit(top, ['rev-parse', 'HEAD', '--abbrev-ref', 'HEAD']);
  const [commit = '', branch = ''] = ok ? stdout.split('\n') : [];
  return { commit: commit.slice(0, 12), branch };
}

/** The bytes alone would not do: `git status` rewrites them without staging anything. */
function entries({ top }: Checkout, index: SavedIndex | undefined): Promise<string> {
  return withIndexCopy(index, (env) => git(top, ['ls-files', '--stage'], { env }));
}

function headMovedMessage(before: Head, after: Head): string {
  const undo = !before.commit
    ? 'git update-ref -d HEAD'
    : before.branch === after.branch
      ? `git reset ${before.commit}`
      : `git switch ${before.branch}`;
  return `HEAD moved to ${after.commit} on ${after.branch} during an agent's turn, and agents may not commit. If that was not you, undo it with \`${undo}\`, which keeps the files. Then resume.`;
}
