import { skimTicket } from './format/read.ts';
import type { Ticket, TicketFields } from './ticket.ts';

export const ARCHIVE = '_archive';

/** A ticket and its file. What follows the front matter is parsed only when asked for, as most scans never need it. */
export class TicketFile {
  /** The file's path, relative to the ticket project's folder. */
  readonly file: string;
  readonly raw: string;
  readonly fields: TicketFields;
  #readRest: ((into: Ticket) => void) | undefined;

  constructor(file: string, raw: string) {
    const { ticket, readRest } = skimTicket(raw);
    this.file = file;
    this.raw = raw;
    this.fields = file.startsWith(ARCHIVE) ? Object.assign(ticket, { archived: true }) : ticket;
    this.#readRest = readRest;
  }

  get ticket(): Ticket {
    this.#readRest?.(this.fields as Ticket);
    this.#readRest = undefined;
    return this.fields as Ticket;
  }

  /** Parses the rest into a copy, so that a listing does not keep every ticket's history in memory. */
  toJSON(): Ticket {
    if (!this.#readRest) return this.ticket;
    const lists = { artifacts: [], todos: [], history: [], comments: [], sections: [], quarantined: [] };
    const copy = { ...(this.fields as Ticket), ...lists };
    this.#readRest(copy);
    return copy;
  }
}
