import { addArtifact, removeArtifact } from '../../tickets/changes.ts';
import { openStore } from '../../tickets/store.ts';
import type { Ticket } from '../../tickets/ticket.ts';
import { readJobRecord, writeJobRecord } from '../job/records.ts';
import type { Repository } from '../repository.ts';
import { LANDED_NOTE, trailerIn } from './commit-message.ts';
import type { Commit } from './integration.ts';

/** Points the tickets and records of rebuilt work at their new commits. */
export async function relink({ project }: Repository, commits: Commit[], copies: Map<string, string>): Promise<void> {
  for (const { commit: old, message } of commits) {
    const [id, commit] = [trailerIn(message, 'Ticket'), copies.get(old)];
    const store = openStore(project, { name: trailerIn(message, 'Project') });
    if (!id || !commit || store.find(id)?.archived !== false) continue;
    // A ticket without the old link has forgotten that it landed, and must stay so until it is reconciled.
    await store.edit(id, (draft) => removeCommit(draft, old) && addArtifact(draft, 'git', commit, LANDED_NOTE));
    const record = readJobRecord(store.root, store.name, id);
    if (record?.commit === old) writeJobRecord(store.root, { ...record, commit });
  }
}

/** Says whether the ticket had a link to the commit. */
export function removeCommit(ticket: Ticket, commit: string): boolean {
  const index = ticket.artifacts.findIndex(({ kind, ref }) => kind === 'git' && ref === commit);
  if (index >= 0) removeArtifact(ticket, index);
  return index >= 0;
}
