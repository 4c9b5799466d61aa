import { join, posix } from 'node:path';
import { cleanText, readRaw, withLineEndingsOf, writeAtomic } from '../../base/files.ts';
import { oneLine, today } from '../../base/text.ts';
import {
  clarifications,
  type Decision,
  featureDecisions,
  researchDecisions,
  taskDecisions,
} from '../../documents/decisions.ts';
import type { Documents } from '../../documents/documents.ts';
import type { Feature } from '../../documents/feature.ts';
import { parseName, TASK_FOLDER } from '../../documents/names.ts';
import { render } from '../../documents/templates.ts';
import { SKIPPED_BECAUSE } from '../../tickets/mapping/sync.ts';
import { hasLeft } from '../../tickets/moves.ts';
import type { Ticket } from '../../tickets/ticket.ts';
import type { JobHistory } from './job-history.ts';

export interface LoggedDecision extends Decision {
  /** The document that states it. */
  source?: string;
}

/** Appends the decisions whose titles the log lacks, and changes nothing that is there. */
export async function appendDecisions(root: string, path: string, subject: string, decisions: LoggedDecision[]) {
  const before = readRaw(join(root, path)) ?? '';
  let added = before ? '' : `# Decisions: ${subject}\n`;
  const known = cleanText(before);
  let count = known.match(/^### Decision #/gm)?.length ?? 0;
  for (const { title, why, source } of decisions) {
    if ((known + added).includes(`: ${oneLine(title)}\n`)) continue;
    added += `\n${render(root, 'templates/decision', { number: String(++count), title, why, source, date: today() })}`;
  }
  if (added) await writeAtomic(join(root, path), before + withLineEndingsOf(before, added));
}

/** What was settled before the feature's tickets were made. */
export function decisionsOnFeature(documents: Documents, feature: Feature): LoggedDecision[] {
  const { path, architecture } = feature;
  return [
    ...statedIn(documents, path, clarifications),
    ...(architecture ? statedIn(documents, architecture, featureDecisions) : []),
  ];
}

/** What was settled while the fleet worked on a ticket. */
export function decisionsOnTicket(documents: Documents, ticket: Ticket, history: JobHistory): LoggedDecision[] {
  if (!history.task) return [];
  const architecture = documents.architecturePath(parseName(TASK_FOLDER, posix.basename(history.task)));
  const noPlan = ticket.history.map(({ action }) => action.split(SKIPPED_BECAUSE)[1]).find(Boolean);
  return [
    ...(noPlan ? [{ title: 'Start without a plan', why: `Because ${noPlan}.` }] : []),
    ...statedIn(documents, history.task, researchDecisions),
    // An architecture binds nobody until it has passed its review.
    ...(hasLeft(ticket, 'architecture') ? statedIn(documents, architecture, taskDecisions) : []),
    ...history.decisions,
  ].map((decision) => ({ ...decision, title: `${ticket.id}: ${decision.title}` }));
}

function statedIn(documents: Documents, source: string, read: (text: string) => Decision[]): LoggedDecision[] {
  const text = documents.orNothing(source, () => documents.read(source));
  return read(text ?? '').map((decision) => ({ ...decision, source }));
}
