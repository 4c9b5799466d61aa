import type { Run } from './types.ts';

/** Returns a function that gives how long the run had been at work by a time. Time between its sessions does not count. */
export function workingTime({ sessions, status }: Run, now: number): (time: number) => number {
  const spans = sessions.map(({ from, to }, index) => ({
    from: Date.parse(from),
    to: status === 'running' && index === sessions.length - 1 ? now : Date.parse(to),
  }));
  return (time) => spans.reduce((sum, { from, to }) => sum + Math.max(0, Math.min(time, to) - from), 0);
}
