import * as z from 'zod';
import type { Operation } from '../operation.ts';

/** The operation `ui_<verb>` and the command `ui <verb>`. Its result is for a page to draw, so a terminal gets JSON. */
export function uiOperation<Verb extends string, Input extends z.ZodObject, Output>(
  verb: Verb,
  operation: Omit<Operation<Input, Output>, 'name' | 'command' | 'present'>,
): Operation<Input, Output> & { name: `ui_${Verb}` } {
  return {
    name: `ui_${verb}`,
    command: `ui ${verb.replaceAll('_', '-')}`,
    present: (output) => JSON.stringify(output, null, 2),
    ...operation,
  };
}

export const revision = z.string().describe('as it was read; the change is refused if there is a newer one');
