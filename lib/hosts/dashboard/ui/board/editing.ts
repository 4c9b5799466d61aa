// Edits a ticket that others may be changing too. Only a change to a field that the edit depends on is a conflict.
import { hasCode } from '../../../../base/errors.ts';
import { change, inOrder } from '../core/actions.ts';
import { BY, call } from '../core/api.ts';
import { t, word } from '../core/i18n.ts';
import type { Edit, Ticket } from './types.ts';

/** The field that each move depends on. Any other key of an edit depends on the field of its own name. */
const FIELD_OF_MOVE: Partial<Record<keyof Edit, keyof Ticket>> = {
  block: 'blocker',
  unblock: 'blocker',
  advance: 'stage',
  pass_stage: 'stage',
  send_back: 'stage',
};

/**
 * Returns a function that edits the ticket as it was `shown`, and then as its own edits left it. A conflict's error
 * shows the other person's values, which then count as seen, so that sending the edit again goes ahead.
 */
export function editorOf(project: string | undefined, shown: Ticket): (edit: Edit) => Promise<void> {
  const about = { project, ticket_id: shown.id };
  let known = shown;
  return (edit) =>
    inOrder(async () => {
      const keys = (Object.keys(edit) as (keyof Edit)[]).map((key) => FIELD_OF_MOVE[key] ?? (key as keyof Ticket));
      const valuesIn = (ticket: Ticket) => Object.fromEntries(keys.map((key) => [key, ticket[key]]));
      const seen = valuesIn(known);
      try {
        const edited = await change('ui_edit_ticket', { ...about, ...edit, revision: known.revision, seen, by: BY });
        known = { ...known, ...valuesIn(edited as Ticket) };
      } catch (error) {
        if (!hasCode(error, 'stale')) throw error;
        const now = valuesIn(await call('ui_ticket', about));
        known = { ...known, ...now };
        const theirs = keys
          .filter((key) => String(now[key]) !== String(seen[key]))
          .map((key) => `${word(key.replaceAll('_', '-'))}: ${now[key] ?? '–'}`);
        throw new Error(
          [t('Someone changed this in the meantime. Send yours again to go ahead.'), ...theirs].join('\n'),
        );
      }
    });
}
