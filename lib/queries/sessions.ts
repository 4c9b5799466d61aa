// When a run was at work. Between a kill or a stop and the next resume, it was not.
import type { RunEvent } from '../runs/events.ts';

/** From a start or a resume to the last event before the next, as ISO times. */
export interface Session {
  from: string;
  to: string;
}

export function sessionsOf(events: RunEvent[]): Session[] {
  const sessions: Session[] = [];
  for (const { type, at } of events) {
    const current = sessions.at(-1);
    if (!current || type === 'resumed') sessions.push({ from: at, to: at });
    else current.to = at;
  }
  return sessions;
}
