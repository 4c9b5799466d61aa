import type * as z from 'zod';

/** A failure that the user can act on. Its message names the cause, then the next step. */
export class LemnosError extends Error {
  override name = 'LemnosError';
  /** A stable, kebab-case name for the failure, for programs to match on. */
  readonly code: string;

  constructor(code: string, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** Bad usage or input, found before anything was changed or spent. */
export class UsageError extends LemnosError {
  override name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Whether `error` is a system error such as ENOENT. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** What zod found, on one line: `review.threshold: Too big; …`. */
export function describeIssues(error: z.ZodError): string {
  return error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('; ');
}
