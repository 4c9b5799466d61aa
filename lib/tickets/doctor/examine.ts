import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { cycleThrough, type Lookup, lookupIn } from '../dependencies.ts';
import type { TicketFolder } from '../folder.ts';
import { META_FILE } from '../meta.ts';
import { isStage, STAGES, stageNumber } from '../stages.ts';
import { isDone, PRIORITIES, ROUTES, STATUSES, type Ticket, TYPES } from '../ticket.ts';
import { isNamedAfterId, lowCounters, mergeMeta, survey } from './survey.ts';

export interface Diagnosis {
  inconsistencies: string[];
  ok: boolean;
  /** Findings that are worth knowing, but do not fail the examination. */
  warnings: string[];
}

const FIX = 'Run with --fix.';
const RENUMBER = 'Run with --fix --renumber to give one a new id.';
const CHOICES = { type: TYPES, status: STATUSES, priority: PRIORITIES, stage: STAGES, route: ROUTES };

export function examine(folder: TicketFolder): Diagnosis {
  const { sound, damaged, merged, duplicates } = survey(folder);
  const tickets = sound.map(({ ticket }) => ticket);
  const live = tickets.filter(({ archived }) => !archived);
  const lookup = lookupIn(tickets);
  const meta = folder.readMeta();
  const about = (ticket: Ticket, findings: Iterable<string>) => Array.from(findings, (text) => `${ticket.id}: ${text}`);

  const inconsistencies = [
    ...damaged.map(({ file, cause }) => `${file}: cannot be read: ${cause}.`),
    ...merged.map(({ file }) => `${file}: git merged two tickets with the same id into this file. ${RENUMBER}`),
    ...duplicates.map(
      ({ copy, owner }) => `${copy.file}: duplicate id ${copy.fields.id}, also in ${owner}. ${RENUMBER}`,
    ),
    ...sound
      .filter((found) => !isNamedAfterId(found))
      .map(({ file, ticket }) => `${file}: holds the id ${ticket.id}. Rename it to ${ticket.id}.md.`),
    ...live.flatMap((ticket) => about(ticket, faultsOf(ticket, lookup, folder.location.root))),
    ...(meta
      ? Array.from(lowCounters(meta, tickets), ([prefix, n]) => `${META_FILE}: counter ${prefix} is below ${n}. ${FIX}`)
      : [`${META_FILE}: cannot be read. ${mergeMeta(folder.readMetaText()) ? FIX : 'Correct it by hand.'}`]),
  ].sort();
  const hasSprint = (id: string) => meta?.sprints.has(id) ?? true;
  const warnings = live.flatMap((ticket) => about(ticket, warningsOf(ticket, hasSprint)));
  return { inconsistencies, ok: inconsistencies.length === 0, warnings };
}

function* faultsOf(ticket: Ticket, lookup: Lookup, root: string): Generator<string> {
  for (const [key, choices] of Object.entries<readonly string[]>(CHOICES)) {
    const value = ticket[key as keyof typeof CHOICES];
    if (value !== null && !choices.includes(value)) yield `unknown ${key} "${value}". Use ${choices.join(', ')}.`;
  }
  for (const key of ['created_at', 'updated_at'] as const) {
    const time = ticket[key];
    if (time !== null && Number.isNaN(Date.parse(time))) yield `${key} "${time}" is not a timestamp.`;
  }
  if (isDone(ticket) && ticket.blocked) yield `done, yet blocked. ${FIX}`;
  // A stage move keeps the sprint, so a staged ticket may rightly be in both.
  if (ticket.status === 'product-backlog' && ticket.sprint && !ticket.stage) {
    yield `in the product-backlog, yet in sprint ${ticket.sprint}. Plan it again, or clear its sprint.`;
  }
  for (const line of ticket.quarantined) yield `a line cannot be read, in ${line}`;
  for (const { kind, ref } of ticket.artifacts) {
    const isPath = (kind === 'file' || kind === 'path') && !/[ {}*?,]/.test(ref);
    if (isPath && !existsSync(resolve(root, ref))) yield `the artifact ${ref} does not exist.`;
  }
  for (const id of ticket.depends_on) if (!lookup(id)) yield `depends on ${id}, which does not exist.`;
  const cycle = isDone(ticket) ? undefined : cycleThrough(ticket.id, ticket.depends_on, lookup);
  if (cycle) yield `waits for itself: ${cycle.join(' → ')}. Drop one dependency.`;
}

function* warningsOf(ticket: Ticket, hasSprint: (id: string) => boolean): Generator<string> {
  const { sprint, stage, status } = ticket;
  if (sprint && !hasSprint(sprint)) yield `sprint ${sprint} was never planned.`;
  const definesSomething = isStage(stage) && stageNumber(stage) < stageNumber('implementation');
  if (definesSomething && (status === 'done' || status === 'in-review') && ticket.artifacts.length === 0) {
    yield `finished ${stage} without an artifact.`;
  }
}
