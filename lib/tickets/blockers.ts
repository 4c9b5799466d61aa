// The blockers that the fleet writes. They name no command, since every host shows them, and each has its own controls.
import { type FormatCommand, table } from '../base/text.ts';
import type { Ticket } from './ticket.ts';

/** Starts the blocker of a ticket whose work a person must look at. */
export const NEEDS_HUMAN = 'NEEDS-HUMAN';
/** Starts the blocker of a ticket that waits for an answer. */
export const QUESTION = 'QUESTION';

/** The commands that a blocked ticket waits for. */
export function waysOut({ id, blocker }: Ticket, formatCommand: FormatCommand): string {
  if (blocker?.startsWith(NEEDS_HUMAN)) return waysToUnblock(id, formatCommand);
  return blocker?.startsWith(QUESTION)
    ? table([['', 'To answer', formatCommand(['answer', '<text>', '--run', id])]])
    : table([['', 'To unblock it', formatCommand(['ticket', 'clear-blocked', id])]]);
}

/** The commands for a ticket whose job has failed. */
export function waysToUnblock(id: string, formatCommand: FormatCommand): string {
  const thenRun = (...command: string[]) => `${formatCommand(command)}, then ${formatCommand(['fleet', 'run'])}`;
  return table([
    ['', 'To go on from its work', thenRun('ticket', 'clear-blocked', id)],
    ['', 'To start it again', thenRun('fleet', 'reset', id)],
    ['', 'To take it as it is', formatCommand(['accept', id])],
  ]);
}
