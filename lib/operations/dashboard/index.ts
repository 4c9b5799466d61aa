import type { Operation } from '../operation.ts';
import { board } from './board.ts';
import { document, documents, trace } from './documents.ts';
import { accept, fleet, landed, landedDiff } from './fleet.ts';
import { run, runDiff, runs, turn } from './runs.ts';
import { catalog, saveSettings, settings } from './settings.ts';
import { inbox, summary } from './summary.ts';
import { editTicket, planSprint, ticket } from './ticket.ts';

const all = [
  ...[summary, inbox, board, ticket, editTicket, planSprint],
  ...[documents, document, trace],
  ...[runs, run, turn, runDiff],
  ...[fleet, landed, landedDiff, accept],
  ...[settings, saveSettings, catalog],
];

/** The union of the operations, from which the page takes the types of its requests and results. */
export type UiOperation = (typeof all)[number];

export const operations: Operation[] = all;
