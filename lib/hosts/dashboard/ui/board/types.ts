import type { Input, Output } from '../core/api.ts';

export type Board = Output<'ui_board'>;
export type Ticket = Output<'ui_ticket'>;

export type Edit = Omit<Input<'ui_edit_ticket'>, 'ticket_id' | 'revision'>;

/** A ticket as it is shown, and the ways to change it. */
export interface TicketProps {
  ticket: Ticket;
  project?: string;
  /** Edits the ticket, unless someone else has changed a field that the edit depends on. */
  edit(edit: Edit): Promise<unknown>;
  /** Runs another operation on the ticket, one that overwrites nothing. */
  run(operation: string, input?: object): Promise<unknown>;
}
