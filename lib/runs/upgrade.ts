import type { RunEvent } from './events.ts';

/** Gives an event of format 1 the fields that it lacks. What a workflow's own records lack, its `upgrade` adds. */
export function upgradeEvent(event: RunEvent): RunEvent {
  if (event.type !== 'finished' || event.result.cause || event.result.next?.[0] !== 'resume') return event;
  // Format 1 showed why a run had ended only in the command that it suggested.
  const cause = event.result.next.includes('--budget') ? 'budget' : 'stopped';
  return { ...event, result: { ...event.result, cause } };
}
