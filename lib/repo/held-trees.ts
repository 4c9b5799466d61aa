import { type Checkout, git } from './git.ts';
import { clearRefLocks, deleteRefs } from './stale-locks.ts';
import { exclusively } from './worktrees.ts';

const HELD = 'refs/lemnos/runs/';

/** Keeps `git gc` from collecting snapshots that the run `holder` may need again. They show in no branch or log. */
export async function holdTrees(checkout: Checkout, holder: string, trees: string[]): Promise<void> {
  await clearRefLocks(checkout, refsOf(holder));
  const updates = [...new Set(trees)].map((tree) => `update ${refsOf(holder)}${tree} ${tree}\n`);
  await git(checkout.top, ['update-ref', '--stdin'], { input: updates.join('') });
}

export async function releaseTrees(checkout: Checkout, holder: string): Promise<void> {
  await clearRefLocks(checkout, refsOf(holder));
  const refs = await git(checkout.top, ['for-each-ref', '--format=%(refname)', refsOf(holder)]);
  if (refs) await exclusively(checkout, () => deleteRefs(checkout, refs.split('\n')));
}

/** The refs that hold trees, by their run. They are shared by all checkouts of the repository. */
export async function heldRefs({ top }: Checkout): Promise<Map<string, string[]>> {
  const refs = new Map<string, string[]>();
  for (const ref of (await git(top, ['for-each-ref', '--format=%(refname)', HELD])).split('\n')) {
    const [holder] = ref.slice(HELD.length).split('/');
    if (holder) refs.set(holder, [...(refs.get(holder) ?? []), ref]);
  }
  return refs;
}

function refsOf(holder: string): string {
  return `${HELD}${holder}/`;
}
