import { createHash } from 'node:crypto';
import { dirname } from 'node:path';
import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import { projectsIn } from '../../tickets/location.ts';
import type { TicketStore } from '../../tickets/store.ts';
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

/** The store's ticket project, and all that there are. */
export function projectsBeside({ name, folder }: TicketStore) {
  return { project: name, projects: projectsIn(dirname(folder.location.folder)) };
}

/** Of the text itself, because an edit by hand changes no time stamp in it. */
export function revisionOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

export function requireCurrent(what: string, seen: string, current: string | null): void {
  if (seen !== current) {
    throw new UsageError('stale', `${what} has changed since you read it, so nothing was done. Look at it again.`);
  }
}
