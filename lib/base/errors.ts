import type * as z from 'zod';

/** What may go with a message. */
export interface Advice {
  /**
   * The flag or command for the message's next step. It is apart from the message because only the hosts where one
   * types commands show it: the dashboard has controls of its own.
   */
  shellAdvice?: string;
}

/** A failure that the user can act on. Its message names the cause, then the next step. */
export class LemnosError extends Error {
  override name = 'LemnosError';
  /** A stable, kebab-case name for the failure, for programs to match on. */
  readonly code: string;
  readonly shellAdvice?: Advice['shellAdvice'];

  constructor(code: string, message: string, options?: ErrorOptions & Advice) {
    super(message, options);
    this.code = code;
    this.shellAdvice = options?.shellAdvice;
  }
}

/** Bad usage or input, found before anything was changed or spent. */
export class UsageError extends LemnosError {
  override name = 'UsageError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The code under which a failure is reported to a program. */
export function codeOf(error: unknown): string {
  return error instanceof LemnosError ? error.code : 'unexpected';
}

export function adviceOf(error: unknown): Advice {
  return { shellAdvice: error instanceof LemnosError ? error.shellAdvice : undefined };
}

/** The advice to type `lemnos <command>`. */
export function adviceToRun(command: string): Advice {
  return { shellAdvice: `Use \`lemnos ${command}\`.` };
}

export function withAdvice(message: string, { shellAdvice }: Advice): string {
  if (!shellAdvice) return message;
  return [message, shellAdvice].join(message.includes('\n') ? '\n' : ' ');
}

/** An error's message, for someone who types commands. */
export function shellMessageOf(error: unknown): string {
  return withAdvice(messageOf(error), adviceOf(error));
}

/** Whether `error` is a system error such as ENOENT. */
export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && 'code' in error && codes.includes(String(error.code));
}

/** What zod found, on one line: `review.threshold: Too big; …`. */
export function describeIssues(error: z.ZodError): string {
  return error.issues.map(({ path, message }) => (path.length ? `${path.join('.')}: ${message}` : message)).join('; ');
}
