import { addComment } from '../../tickets/changes.ts';
import type { Comment, Ticket } from '../../tickets/ticket.ts';
import { FLEET } from '../repository.ts';

const PREFIX = 'fleet report:\n\n';

/** Puts a job's hand-over on its ticket, where teammates who lack the journal can read it. */
export function addReport(ticket: Ticket, report: string | undefined): void {
  if (report && report !== reportOn(ticket)) addComment(ticket, PREFIX + report);
}

/** The hand-over of the ticket's latest job. */
export function reportOn({ comments }: Ticket): string | undefined {
  return comments.findLast(isReport)?.text.slice(PREFIX.length);
}

export function isReport({ by, text }: Comment): boolean {
  return by === FLEET && text.startsWith(PREFIX);
}
