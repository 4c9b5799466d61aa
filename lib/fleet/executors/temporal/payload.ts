import { createCommit } from '../../../repo/commits.ts';
import { git } from '../../../repo/git.ts';
import type { Repository } from '../../repository.ts';
import type { Files } from './files.ts';

/** Data that is too large for Temporal, packed as one git commit. */
export interface PayloadCommit<Content> {
  content: Content;
  documents?: Files;
  /** The commits and trees that must arrive with the payload. */
  commits: string[];
  trees?: string[];
  /** An earlier payload, which must arrive too. */
  previous?: string;
}

export async function commitPayload<Content>(
  { checkout: { top }, identity }: Repository,
  { content, documents = {}, commits, trees = [], previous }: PayloadCommit<Content>,
): Promise<string> {
  const blobs = Object.entries({ content, documents }).map(async ([name, value]) => {
    const blob = await git(top, ['hash-object', '-w', '--stdin'], { input: JSON.stringify(value) });
    return `100644 blob ${blob}\t${name}.json\n`;
  });
  // Git LFS fetches the objects of one tree, so the commits' trees are folders of this one.
  const ofCommits = git(top, ['rev-parse', ...commits.map((commit) => `${commit}^{tree}`)]);
  const [files, more] = await Promise.all([Promise.all(blobs), ofCommits]);
  const folders = [...new Set([...trees, ...(more.match(/\w+/g) ?? [])])].map((id) => `040000 tree ${id}\t${id}\n`);
  const tree = await git(top, ['mktree'], { input: [...files, ...folders].join('') });
  const parents = [...new Set(commits.concat(previous ?? []))];
  return createCommit(top, { tree, parents, message: 'Lemnos job in transit', identity });
}

export function contentOf<Content>(repository: Repository, payloadCommit: string): Promise<Content> {
  return readJson(repository, `${payloadCommit}:content.json`);
}

export function documentsOf(repository: Repository, payloadCommit: string): Promise<Files> {
  return readJson(repository, `${payloadCommit}:documents.json`);
}

async function readJson({ checkout }: Repository, blob: string) {
  return JSON.parse(await git(checkout.top, ['cat-file', '--end-of-options', 'blob', blob]));
}
