import { join } from 'node:path';
import { UsageError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { Documents } from '../documents/documents.ts';
import { blockedJob } from '../fleet/merge-queue/accept-ticket.ts';
import type { RunState } from '../runs/state.ts';
import { taskDocumentOf } from '../tickets/sources.ts';
import type { TicketStore } from '../tickets/store.ts';
import { acceptableRuns } from '../workflows/orch/accept.ts';

/** Work that fell short: that of an /orch in the working tree, or that of a blocked ticket's job. */
export type Shortfall = { run: RunState } | { ticket: string };

/** The work that `name` means, as a task or a ticket. Without a name there must be just one. */
export function findShortfall(
  { root }: Project,
  store: TicketStore,
  name: string | undefined,
  directory: string,
): Shortfall {
  const documents = new Documents(root);
  const tickets = store.all();
  const named = tickets.find(({ id }) => id.toLowerCase() === name?.toLowerCase());
  if (named) return { ticket: named.id };

  const path = name && documents.findTask(name, directory).path;
  const runs = acceptableRuns(root).filter(({ start }) => !path || start.subject === path);
  const blocked = tickets.filter(
    (ticket) => blockedJob(store, ticket) && (!path || taskDocumentOf(store, ticket) === join(store.root, path)),
  );
  const found = [...runs.map((run) => ({ run })), ...blocked.map(({ id }) => ({ ticket: id }))];
  if (!found[0])
    throw new UsageError(
      'nothing-to-accept',
      `${path || 'This project'} has no work that fell short, so there is nothing to accept.`,
      { shellAdvice: '`lemnos status` shows where each task stands.' },
    );
  if (path || found.length === 1) return found[0];
  const names = [...runs.map(({ start }) => documents.shortName(start.subject)), ...blocked.map(({ id }) => id)];
  throw new UsageError('ambiguous-task', `Several pieces of work fell short. Name one: ${names.join(', ')}.`);
}
