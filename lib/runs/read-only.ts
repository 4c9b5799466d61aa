// No engine can promise that a read-only step writes nothing, so code looks. A change is never undone, because it may
// be a person's own. The user is told, and the code gate judges any tree that has changed again before it passes.
import { join } from 'node:path';
import { messageOf } from '../base/errors.ts';
import { isUnder, portablePath } from '../base/files.ts';
import { findWorkingTree, KNOWN_STORES, type Project } from '../base/project.ts';
import { listed } from '../base/text.ts';
import { watchTree } from '../repo/tree-watch.ts';
import type { Journal } from './journal.ts';
import { Key } from './key.ts';

const MAX_NAMED = 20;

/** The run's notes about read-only steps. A fleet repeats those of its jobs. */
export const READ_ONLY_NOTES = new Key<string[]>('read-only-notes');

/** Call it before a read-only turn, and what it returns after, however the turn ends. Outside git it sees nothing. */
export async function watchReadOnlyTurn(
  { root, config }: Project,
  journal: Journal,
  step: string,
): Promise<() => Promise<void>> {
  const top = findWorkingTree(root)?.top;
  if (!top) return async () => {};
  // Lemnos itself writes tickets at any time.
  const stores = [...KNOWN_STORES, config.tickets.root ?? []].flat();

  function note(text: string): void {
    const earlier = READ_ONLY_NOTES.in(journal.state) ?? [];
    if (earlier.includes(text)) return;
    journal.append({ type: 'note', text });
    journal.append(READ_ONLY_NOTES.event([...earlier, text]));
  }

  // A step that needs no git must not fail with it.
  const noteFailure = (error: unknown) =>
    note(`The files could not be compared around the read-only step ${step}. ${messageOf(error)}`);
  const changedFiles = await watchTree(top).catch(noteFailure);
  return async () => {
    const changed = ((await changedFiles?.().catch(noteFailure)) ?? [])
      .map((path) => portablePath(root, join(top, path)))
      .filter((path) => !isUnder(stores, path));
    if (changed.length === 0) return;
    const advice = 'Nothing was put back. Unless that was you or another run, its agent wrote there.';
    note(`${listed(changed, MAX_NAMED)} changed during the read-only step ${step}. ${advice}`);
  };
}
