import * as z from 'zod';
import { openStore, type TicketStore } from '../../tickets/store.ts';
import type { Ticket } from '../../tickets/ticket.ts';
import type { Change } from '../../tickets/transaction.ts';
import { type Context, defineOperation, type Operation } from '../operation.ts';
import { summary } from './present.ts';

export const text = z.string().refine((value) => value.trim() !== '', 'must not be blank');
const project = z.string().optional();

type Input<Shape extends z.ZodRawShape> = z.output<z.ZodObject<Shape>>;

interface TicketOperation<Shape extends z.ZodRawShape, Output>
  extends Pick<Operation<z.ZodObject<Shape>, Output>, 'description' | 'positional' | 'present' | 'exitCode'> {
  input: Shape;
  run(store: TicketStore, input: Input<Shape>, context: Context): Output | Promise<Output>;
}

/** The tool `task_<verb>` and the command `ticket <verb>`, on the store of the project that the caller names. */
export function ticketOperation<Shape extends z.ZodRawShape, Output>(
  verb: string,
  { input, run, ...rest }: TicketOperation<Shape, Output>,
): Operation {
  return defineOperation<z.ZodObject, Output>({
    name: `task_${verb}`,
    command: `ticket ${verb.replaceAll('_', '-')}`,
    positional: 'ticket_id' in input ? ['ticket_id'] : [],
    ...rest,
    input: z.object({ project, ...input }),
    handler(values, context) {
      const store = openStore(context.project, { name: values.project as string | undefined, warn: context.warn });
      return run(store, values as Input<Shape>, context);
    },
  }) as Operation;
}

export const oneTicket = { ticket_id: z.string(), by: z.string().optional() };

/** An operation that makes one change to one ticket, and returns the ticket. */
export function editOperation<Shape extends z.ZodRawShape>(
  verb: string,
  description: string,
  input: Shape,
  change: (ticket: Ticket, input: Input<Shape> & { by?: string }) => ReturnType<Change>,
): Operation {
  return ticketOperation(verb, {
    description,
    input: { ...oneTicket, ...input },
    run(store, values) {
      const all = values as Input<Shape> & Input<typeof oneTicket>;
      return store.edit(all.ticket_id, (ticket) => change(ticket, all), { by: all.by });
    },
    present: summary,
  });
}
