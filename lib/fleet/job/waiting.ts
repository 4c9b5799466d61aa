// A job that asks a person ends, and its ticket is blocked with the question until the answer comes.
import type { Project } from '../../base/project.ts';
import { oneLine } from '../../base/text.ts';
import { findRun } from '../../runs/history.ts';
import { type Question, recordAnswer } from '../../runs/questions.ts';
import { Stopped } from '../../runs/stop.ts';
import { QUESTION } from '../../tickets/blockers.ts';
import { addComment, unblock } from '../../tickets/changes.ts';
import { openStore } from '../../tickets/store.ts';
import { isDone, type Ticket } from '../../tickets/ticket.ts';
import { FLEET, homeOf } from '../repository.ts';
import { type JobRecord, listJobRecords, withTicketReserved, writeJobRecord } from './records.ts';

/** Whether a job's ending holds its own ticket for a person, and is neither a failure nor a reason to stop other jobs. */
export function isHold(cause: string | undefined): boolean {
  return cause === 'question' || cause === 'declined';
}

/** The blocker of a ticket whose job ended with `error`, if that is a hold. */
export function blockerFor(error: unknown, questions: Question[]): string | undefined {
  if (!(error instanceof Stopped) || !isHold(error.code)) return undefined;
  if (error.code === 'declined') return error.message;
  const asked = questions.flatMap(({ text, options = [] }) => [
    text,
    ...options.map((option, index) => `(${index + 1}. ${option})`),
  ]);
  return `${QUESTION}: ${oneLine(asked.join(' '))}`;
}

/** The jobs that wait for an answer, except those whose ticket a person has closed since. */
export function waitingJobs(project: Project): JobRecord[] {
  return listJobRecords(homeOf(project)).filter((job) => {
    const ticket = job.state === 'WAITING' && openStore(project, { name: job.project }).find(job.ticket_id);
    return ticket && !isDone(ticket) && !ticket.archived;
  });
}

/** Records the answer, and frees the ticket for any fleet to take up. */
export function answerJob(project: Project, job: JobRecord, text: string): Promise<void> {
  const store = openStore(project, { name: job.project });
  return withTicketReserved(store.root, job, async () => {
    // The ticket comes first: after a kill here, its job only asks again.
    const free = (ticket: Ticket) => ticket.blocker?.startsWith(QUESTION) && unblock(ticket);
    await store.edit(job.ticket_id, free, { by: FLEET });
    const answer = await recordAnswer(store.root, findRun(store.root, job.run_id), text);
    writeJobRecord(store.root, { ...job, state: 'STOPPED', detail: `answered: ${answer}`, questions: undefined });
    // A comment that is not the fleet's own reaches any later job on the ticket too.
    const comment = `asked: ${oneLine(job.questions?.[0]?.text ?? '')}\nanswered: ${answer}`;
    await store.edit(job.ticket_id, (ticket) => addComment(ticket, comment), { by: 'user' });
  });
}
