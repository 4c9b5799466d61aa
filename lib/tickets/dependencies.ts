import { UsageError } from '../base/errors.ts';
import { isDone, type TicketFields } from './ticket.ts';
import type { Transaction } from './transaction.ts';

export type Lookup = (id: string) => TicketFields | undefined;

export function lookupIn(tickets: TicketFields[]): Lookup {
  const byId = new Map(tickets.map((ticket) => [ticket.id, ticket]));
  return (id) => byId.get(id);
}

/** The dependencies that are not done. A missing one counts: a deleted or damaged file is not finished work. */
export function openDependencies(ticket: TicketFields, lookup: Lookup): string[] {
  return ticket.depends_on.filter((id) => !isDone(lookup(id)));
}

/** The ids on a way from one of `dependencies` back to `id`, if there is one. */
export function cycleThrough(id: string, dependencies: string[], lookup: Lookup): string[] | undefined {
  const cameFrom = new Map(dependencies.map((dependency) => [dependency, id]));
  for (const step of cameFrom.keys()) {
    if (step === id) break;
    for (const next of lookup(step)?.depends_on ?? []) if (!cameFrom.has(next)) cameFrom.set(next, step);
  }
  if (!cameFrom.has(id)) return undefined;
  const cycle = [id];
  do cycle.unshift(cameFrom.get(cycle[0] as string) as string);
  while (cycle[0] !== id);
  return cycle;
}

/** Returns the ids as their tickets have them. Refuses one that is unknown, or that would make `id` wait for itself. */
export function checkDependencies(transaction: Transaction, wanted: string[], id?: string): string[] {
  const dependencies = [...new Set(wanted.map((dependency) => transaction.get(dependency).id))];
  const cycle = id && cycleThrough(id, dependencies, (other) => transaction.find(other));
  if (cycle) throw new UsageError('cycle', `${cycle.join(' → ')} would wait for itself. Drop one dependency.`);
  return dependencies;
}
