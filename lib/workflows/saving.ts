import { rm } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { hasCode, LemnosError, messageOf } from '../base/errors.ts';
import { createNew, portablePath, writeAtomic } from '../base/files.ts';
import { withLock } from '../base/lock.ts';
import { Documents } from '../documents/documents.ts';
import { projectLock } from '../runs/journal.ts';
import { Key } from '../runs/key.ts';
import type { Run } from '../runs/run.ts';
import type { RunState } from '../runs/state.ts';
import type { Source } from './background.ts';

/** Creating many files takes a while on a slow disk, and many runs may queue for a number. */
const NUMBERING_WAIT_MS = 120_000;

const DRAFTS = new Key<Source[]>('drafts');
const CREATED = new Key<string[]>('created');
const REPLACED = new Key<SavedDocument>('replaced-document');

/** A document's text before and after a run wrote it. Null is no file. */
export interface SavedDocument {
  path: string;
  before: string | null;
  after: string;
}

/** The documents that a run created and replaced, for `undo`. */
export function savedDocuments(state: RunState): SavedDocument[] {
  const drafts = DRAFTS.all(state).flat();
  const created = CREATED.all(state)
    .flat()
    .flatMap((path) => drafts.findLast((draft) => draft.path === path) ?? []);
  return [...created.map(({ path, text }) => ({ path, before: null, after: text })), ...REPLACED.all(state)];
}

/**
 * Numbers and creates new documents, all or none, and never over another file. `draft` is given the project as it
 * is under the numbering lock. The drafts are journaled first, so that a run killed halfway finishes the same set.
 */
export function createDocuments(run: Run, draft: (documents: Documents) => Source[]): Promise<string[]> {
  const { root } = run.project;
  const create = async (): Promise<string[]> => {
    const documents = new Documents(root);
    for (let tries = 1; ; tries++) {
      let isNew = false;
      const files = await run.once(DRAFTS.at(tries), () => {
        isNew = true;
        return draft(documents);
      });
      const missing = files.filter(({ path, text }) => documents.readRaw(path) !== text);
      // Killed before the first file: its number may have gone to another run since.
      if (!isNew && missing.length === files.length) continue;
      await createAll(root, isNew ? files : missing);
      return files.map(({ path }) => path);
    }
  };
  return run.once(CREATED, () => withLock(projectLock(root, 'numbering'), create, NUMBERING_WAIT_MS));
}

async function createAll(root: string, files: Source[]): Promise<void> {
  const created: string[] = [];
  for (const { path, text } of files) {
    try {
      await createNew(join(root, path), text);
      created.push(path);
    } catch (error) {
      await Promise.all(created.map((each) => rm(join(root, each))));
      const cause = hasCode(error, 'EEXIST') ? 'it exists already' : messageOf(error);
      throw new LemnosError(
        'cannot-create',
        `Nothing was written, because ${path} cannot be created: ${cause}. Clear the way, then resume.`,
      );
    }
  }
}

/**
 * Replaces a document that read `before` when the run began. If it has been edited since, the edit stays and ours is
 * set aside. The version replaced is kept in the run's folder.
 */
export async function replaceDocument(run: Run, { path, text }: Source, before: string | undefined): Promise<void> {
  const { root } = run.project;
  const aside = (version: string) => join(run.context.journal.files.folder, version, basename(path));
  const current = run.documents().readRaw(path);
  if (current === text) return;
  if (current !== before) {
    await writeAtomic(aside('proposed'), text);
    const proposed = portablePath(root, aside('proposed'));
    throw new LemnosError(
      'edited-meanwhile',
      `${path} was edited during the run, and is left as it is. The new version is ${proposed}: merge the two by hand.`,
    );
  }
  if (current !== undefined) await writeAtomic(aside('before'), current);
  run.record(REPLACED.at(REPLACED.all(run.state).length + 1), { path, before: current ?? null, after: text });
  await writeAtomic(join(root, path), text);
}
