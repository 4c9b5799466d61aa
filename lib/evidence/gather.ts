import type { Project } from '../base/project.ts';
import type { TreeRange } from '../repo/diff.ts';
import type { Checkout } from '../repo/git.ts';
import type { Check } from './checks.ts';

export interface Finding {
  kind: string;
  /** The same fault gives the same text in a later round. */
  text: string;
}

/** What running things shows about a change. Plain JSON, and small: it goes into the journal. */
export interface Evidence {
  level: 'proven' | 'checked' | 'unchecked';
  /** `not-needed` is for documentation, test-only changes and projects without tests. */
  proof: 'proven' | 'unproven' | 'not-needed' | 'unknown';
  /** One sentence on why the work is less than proven. */
  reason?: string;
  /** The tests, or test files, that fail without the change. */
  provingTests: string[];
  findings: Finding[];
  /** Source hunks whose undoing no test noticed. */
  untested: { path: string; line: number }[];
  /** How many hunks were not tried, and why. */
  untestedNote?: string;
  durationMs: number;
}

export interface EvidenceRequest {
  /** Its root holds the tree `range.to`, and the checks are green there. */
  project: Project;
  checkout: Checkout;
  range: TreeRange;
  checks: Check[];
  /** Holds the runs of the checks on `range.to`. */
  cache: unknown;
  signal: AbortSignal;
  onProgress?(message: string): void;
}

export async function gatherEvidence({ checks }: EvidenceRequest): Promise<Evidence> {
  return {
    level: checks.some(({ gates }) => gates) ? 'checked' : 'unchecked',
    proof: 'unknown',
    reason: 'No cross-check was run.',
    provingTests: [],
    findings: [],
    untested: [],
    durationMs: 0,
  };
}
