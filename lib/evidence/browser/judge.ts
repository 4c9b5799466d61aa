// Decides from the visits before and after a change whether the change broke something.
import { listed, oneLine, plural, printable } from '../../base/text.ts';
import { excerpt } from '../findings/finding.ts';
import { withoutSecrets } from '../findings/secrets.ts';
import { type Fault, isIgnored, MAX_FAULTS, type Visit } from './protocol.ts';

const MAX_LISTED = 20;

/** Line numbers, times, ids and the hashes in the names of built files. Short numbers may tell errors apart. */
const VOLATILE = /:\d+:\d+|\d\d:\d\d:[\d.]+|\?\w+=[^\s'")]*|\b[\da-f-]{36}\b|\b(?=\w*\d)\w{8,}|\d{4,}/g;

/** The failed loads and console errors of `after` that `before` does not have, and that the user does not ignore. */
export function newFaults(before: Visit, after: Visit, ignore: string[]): Fault[] {
  const fingerprint = ({ text }: Fault) => text.replace(VOLATILE, '*');
  const known = new Set(before.faults.map(fingerprint));
  return counted(after, ignore).filter((fault) => !known.has(fingerprint(fault)));
}

/** What fails the round, a line each. */
export function problemsOf(before: Visit, after: Visit, ignore: string[]): string[] {
  const faults = newFaults(before, after, ignore).map(({ kind, text, page }) =>
    kind === 'load' ? `On ${page}, ${text}` : `On ${page}, the console has a new error: ${text}`,
  );
  const all = [after.serverProblem ?? [], after.scenes.flatMap(({ failure }) => failure ?? []), faults].flat();
  const first = all
    .slice(0, MAX_LISTED)
    .map((problem) => printable(oneLine(withoutSecrets(problem))).replace(/\.$/, ''));
  return all.length > MAX_LISTED ? [...first, plural(all.length - MAX_LISTED, 'more problem')] : first;
}

/** What fails nothing, and should still be known. */
export function remarksOn(before: Visit, after: Visit, ignore: string[]): string[] {
  const fresh = newFaults(before, after, ignore);
  const old = counted(after, ignore).filter((fault) => !fresh.includes(fault));
  const outside = after.faults.filter(({ kind }) => kind === 'outside');
  const texts = (faults: Fault[]) => listed(faults.map(({ text }) => excerpt(text)));
  return [
    before.serverProblem &&
      `The old source could not be visited, so every error counts as new. ${before.serverProblem}`,
    old.length > 0 && `Not counted, since the old source has ${old.length > 1 ? 'them' : 'it'} too: ${texts(old)}`,
    outside.length > 0 && `Requests to ${texts(outside)} were refused. browser.allowOrigins would allow them.`,
    after.faults.length >= MAX_FAULTS &&
      `Only the first ${MAX_FAULTS} errors were compared. Name the harmless ones in browser.ignore.`,
  ].filter((remark) => typeof remark === 'string');
}

function counted({ faults }: Visit, ignore: string[]): Fault[] {
  return faults.filter((fault) => fault.kind !== 'outside' && !isIgnored(fault, ignore));
}
