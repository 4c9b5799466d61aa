import type { CommandProfile } from './runners.ts';
import type { Report } from './test-case.ts';

export interface SourceRequest {
  root: string;
  command: string;
  profile: CommandProfile;
  /** An empty folder outside the project, for reports. */
  folder: string;
  env: Record<string, string | undefined>;
  only: string[];
}

/** One way to get results per test: what to change before a command runs, and what to read after. */
export interface ReportSource {
  rewrite?(command: string): string;
  env?: Record<string, string>;
  /** Throws when a report is there and cannot be read. */
  read(output: string): Report[];
  /** Turns output that was made machine-readable back into text. */
  asText?(output: string): string;
}

/** Leaves the command as it is, and reads no results. */
export const NO_SOURCE: ReportSource = { read: () => [] };
