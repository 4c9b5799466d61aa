import { LemnosError } from '../../base/errors.ts';
import { listed, oneLine } from '../../base/text.ts';
import type { CheckResult } from '../../evidence/checks.ts';
import { INTEGRATION_BRANCH } from '../repository.ts';

/** Why the merge queue gave work back to its job. Plain JSON: it goes into the job's journal. */
export interface Rejection {
  /** The commit that was offered. */
  work: string;
  /** The tip of the integration branch that it did not fit. */
  onto: string;
  /** The files that conflict. There are none when the merge was red. */
  conflicts: string[];
  failure?: Pick<CheckResult, 'command' | 'output'>;
}

export class Rejected extends LemnosError {
  readonly rejection: Rejection;

  constructor(rejection: Rejection) {
    super(rejection.failure ? 'red-merge' : 'conflict', causeOf(rejection));
    this.rejection = rejection;
  }
}

export function causeOf({ conflicts, failure }: Rejection, maxOutputChars = 400): string {
  if (!failure) return `merge conflicts: ${listed(conflicts, 20)}.`;
  const output = oneLine(failure.output.slice(-maxOutputChars));
  return `Merged with ${INTEGRATION_BRANCH}, the work fails \`${failure.command}\`${output ? `: ${output}` : '.'}`;
}
