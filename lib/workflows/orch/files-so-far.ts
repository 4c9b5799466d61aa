import { changedFiles } from '../../repo/diff.ts';
import { openCheckout } from '../../repo/git.ts';
import { snapshot } from '../../repo/snapshot.ts';
import type { Run } from '../../runs/run.ts';
import { bookkeepingFolders } from '../bookkeeping.ts';
import { WORK } from './records.ts';

/** The files that the coder has changed, even in a turn that was cut short. */
export async function filesSoFar({ state, project }: Run): Promise<string[]> {
  const work = WORK.all(state).at(-1);
  if (!work) return [];
  const checkout = await openCheckout(project.root);
  const to = work.isCoding ? await snapshot(checkout) : work.tree;
  return changedFiles(checkout, { from: work.base, to, ignoring: bookkeepingFolders(project) });
}
