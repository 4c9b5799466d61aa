import { readMove } from '../tickets/moves.ts';
import { nextStage, pairOf, type Stage } from '../tickets/stages.ts';
import type { TicketFile } from '../tickets/ticket-file.ts';

export interface SendBack {
  from: Stage;
  to: Stage;
}

/** A ticket's send-backs. Its history names only where each went, so the origin comes from the moves before. */
export function sendBacksOf(file: TicketFile): SendBack[] {
  // Most tickets never went back, and this test spares parsing their history.
  if (!/(?:sent back|reported) to /.test(file.raw)) return [];
  const sendBacks: SendBack[] = [];
  let here: Stage | undefined;
  for (const { kind, to } of file.ticket.history.flatMap(({ action }) => readMove(action) ?? [])) {
    const from = kind === 'reported' ? pairOf(to) : (here ?? nextStage({ ...file.ticket, stage: to }));
    if ((kind === 'sent back' || kind === 'reported') && from && from !== to) sendBacks.push({ from, to });
    here = to;
  }
  return sendBacks;
}

/** Counts the send-backs between each pair of stages. */
export function countSendBacks(files: TicketFile[]): (SendBack & { count: number })[] {
  const counts = new Map<string, SendBack & { count: number }>();
  for (const { from, to } of files.flatMap(sendBacksOf)) {
    const key = `${from} ${to}`;
    counts.set(key, { from, to, count: (counts.get(key)?.count ?? 0) + 1 });
  }
  return [...counts.values()];
}
