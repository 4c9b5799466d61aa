import { resolve } from 'node:path';
import { portablePath } from '../base/files.ts';
import { KNOWN_STORES, type Project } from '../base/project.ts';
import { DOCUMENT_FOLDERS, REVIEWS_FOLDER } from '../documents/names.ts';

/** Where documents and tickets live. They describe the work and are no part of it: not reviewed, not committed. */
export function bookkeepingFolders({ root, config }: Project): string[] {
  const store = config.tickets.root && portablePath(root, resolve(root, config.tickets.root));
  return [...DOCUMENT_FOLDERS, REVIEWS_FOLDER, ...KNOWN_STORES, ...(store && !store.startsWith('..') ? [store] : [])];
}
