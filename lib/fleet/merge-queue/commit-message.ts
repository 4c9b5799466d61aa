import { oneLine, truncate } from '../../base/text.ts';
import { formatScore } from '../../runs/describe.ts';
import type { Ticket } from '../../tickets/ticket.ts';
import type { JobResult } from '../executors/executor.ts';

const TYPES: Record<string, string> = { bug: 'fix', spike: 'chore' };
/** A ticket that was made from a document has the type `task`, so only its title or labels show that it is a fix. */
const FIX_TITLE = /^\W*(?:(?:bug|hot)? ?fix(?:e[sd])?|repair|correct)(?![\w-])|^\W*(?:bug|regression) ?[:\]]/i;

/** The note on a ticket's link to its commit. */
export const LANDED_NOTE = 'landed on the integration branch';

export function jobTrailer(runId: string): string {
  return `Lemnos-Job: ${runId}`;
}

/** The value of one of a landed commit's trailers. */
export function trailerIn(message: string, name: string): string | undefined {
  return new RegExp(`^Lemnos-${name}: (.+)$`, 'm').exec(message)?.[1];
}

/** A conventional commit that names its ticket. The trailers let anyone with the branch see what stands behind it. */
export function commitMessage(
  ticket: Ticket,
  project: string,
  { outcome, score, verified, evidence }: JobResult,
  runId: string,
): string {
  const { id, title } = ticket;
  const trailers = [
    `Lemnos-Ticket: ${id}`,
    `Lemnos-Project: ${project}`,
    ...(typeof score === 'number' ? [`Lemnos-Score: ${formatScore(score)}`] : []),
    `Lemnos-Verified: ${verified ? 'yes' : 'no'}`,
    ...(evidence ? [`Lemnos-Evidence: ${evidence.level}`] : []),
    // Work that did not pass lands only on a person's word.
    ...(outcome === 'passed' ? [] : ['Lemnos-Accepted: by a person']),
    jobTrailer(runId),
  ];
  return `${commitType(ticket)}(${id}): ${summaryOf(title)}\n\n${trailers.join('\n')}`;
}

/** A ticket's title as its commit's subject has it. */
export function summaryOf(title: string): string {
  return truncate(oneLine(title), 100);
}

function commitType({ type, title, labels }: Ticket): string {
  return TYPES[type] ?? (FIX_TITLE.test(title) || labels.includes('bug') ? 'fix' : 'feat');
}
