import type { Input, Output } from '../core/api.ts';

export type Board = Output<'ui_board'>;
export type Ticket = Output<'ui_ticket'>;

type Edit = Omit<Input<'ui_edit_ticket'>, 'ticket_id' | 'revision'>;

/** A ticket as it is shown, and the ways to change it. */
export interface TicketProps {
  ticket: Ticket;
  /** Edits the ticket. The edit is refused when the ticket has changed since it was read. */
  edit(edit: Edit): Promise<unknown>;
  /** Runs another operation on the ticket, one that overwrites nothing. */
  run(operation: string, input?: object): Promise<unknown>;
}
