import { cleanText } from '../base/files.ts';
import type { Project } from '../base/project.ts';
import type { TreeRange } from '../repo/diff.ts';
import { type Checkout, tryGit } from '../repo/git.ts';
import { bookkeepingFolders } from '../workflows/bookkeeping.ts';
import { usersText } from './agents-section.ts';

const INSTALLED = ['.lemnos', '.opencode/plugins/lemnos', '.opencode/plugins/lemnos-v1.js'];

/** The files and folders that hold Lemnos's settings, documents and tickets, and so none of the user's code. */
export async function ownPaths(
  project: Project,
  { directory }: Checkout,
  { from, to }: Pick<TreeRange, 'from' | 'to'>,
): Promise<string[]> {
  const instructionsIn = async (tree: string) =>
    usersText(cleanText((await tryGit(directory, ['cat-file', 'blob', `${tree}:./AGENTS.md`])).stdout)).trim();
  const [before, after] = await Promise.all([from, to].map(instructionsIn));
  return [...INSTALLED, ...bookkeepingFolders(project), ...(before === after ? ['AGENTS.md'] : [])];
}
