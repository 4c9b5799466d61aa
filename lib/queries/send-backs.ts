import { readMove } from '../tickets/moves.ts';
import { pairOf, STAGES, type Stage, stageNumber } from '../tickets/stages.ts';
import type { TicketFile } from '../tickets/ticket-file.ts';

export interface SendBack {
  from: Stage;
  to: Stage;
}

/** A history names only where a ticket went, so where it came from is worked out from the moves before. */
export function sendBacksOf(file: TicketFile): SendBack[] {
  // Spares parsing the history of the many that never went back.
  if (!/(?:sent back|reported) to /.test(file.raw)) return [];
  const sendBacks: SendBack[] = [];
  let here: Stage | undefined;
  for (const { kind, to } of file.ticket.history.flatMap(({ action }) => readMove(action) ?? [])) {
    const from = kind === 'reported' ? pairOf(to) : (here ?? STAGES[stageNumber(to)]);
    if ((kind === 'sent back' || kind === 'reported') && from && from !== to) sendBacks.push({ from, to });
    here = to;
  }
  return sendBacks;
}

/** How often tickets went back along each way. */
export function countSendBacks(files: TicketFile[]): (SendBack & { count: number })[] {
  const ways = new Map<string, SendBack & { count: number }>();
  for (const { from, to } of files.flatMap(sendBacksOf)) {
    const key = `${from} ${to}`;
    ways.set(key, { from, to, count: (ways.get(key)?.count ?? 0) + 1 });
  }
  return [...ways.values()];
}
