// What the merge queue checks next. A batch is a stack of tickets, and position `i` is the tree that holds the first
// `i + 1` of them. Nothing here touches git or runs a check.

/** `red` may be chance, such as a port that another check held. `red-alone` was red again with no other check running. */
export type Verdict = 'green' | 'red' | 'red-alone';

export type Step =
  /** With `pinpoints`, these checks single out one ticket, which is then retried. */
  | { kind: 'check'; positions: number[]; pinpoints?: boolean }
  | { kind: 'retry'; position: number }
  | { kind: 'reject'; position: number }
  | { kind: 'done' };

export interface Search {
  /** How many trees may be checked side by side. With one, the search is a bisection. */
  width: number;
  /** The batch before was red, so this one is split from the start. */
  expectsRed: boolean;
}

/** How many tickets from the bottom of the stack may land. */
export function greenCount(verdicts: (Verdict | undefined)[]): number {
  return verdicts.lastIndexOf('green') + 1;
}

/** Checks the whole stack first. On red, it narrows the gap between the highest green tree and the next red one. */
export function nextStep(verdicts: (Verdict | undefined)[], { width, expectsRed }: Search): Step {
  const from = greenCount(verdicts);
  if (from === verdicts.length) return { kind: 'done' };
  const red = verdicts.findIndex((verdict, position) => position >= from && verdict !== undefined);
  if (red < 0) {
    const top = verdicts.length - 1;
    return { kind: 'check', positions: [...cuts(from, top, expectsRed ? width - 1 : 0), top] };
  }
  if (red > from) return { kind: 'check', positions: cuts(from, red, width), pinpoints: red - from <= width };
  return { kind: verdicts[red] === 'red' ? 'retry' : 'reject', position: red };
}

/** Up to `most` positions below `last` that split the tickets from `first` to `last` into even parts. */
function cuts(first: number, last: number, most: number): number[] {
  const tickets = last - first + 1;
  const parts = Math.min(most + 1, tickets);
  return Array.from({ length: parts - 1 }, (_, index) => first + Math.floor(((index + 1) * tickets) / parts) - 1);
}
