import { skimTicket } from './format/read.ts';
import type { Ticket, TicketFields } from './ticket.ts';

export const ARCHIVE = '_archive';

/** A ticket and its file. What follows the front matter is parsed only when asked for, as most scans never need it. */
export class TicketFile {
  /** The file's path, relative to the ticket project's folder. */
  readonly file: string;
  readonly raw: string;
  readonly fields: TicketFields;
  #readRest: (() => void) | undefined;

  constructor(file: string, raw: string) {
    const { ticket, readRest } = skimTicket(raw);
    this.file = file;
    this.raw = raw;
    this.fields = file.startsWith(ARCHIVE) ? Object.assign(ticket, { archived: true }) : ticket;
    this.#readRest = readRest;
  }

  get ticket(): Ticket {
    this.#readRest?.();
    this.#readRest = undefined;
    return this.fields as Ticket;
  }

  toJSON(): Ticket {
    return this.ticket;
  }
}
