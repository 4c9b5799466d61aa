import { createHash } from 'node:crypto';
import { UsageError } from './errors.ts';

/** A file's revision is a hash of its text, because an edit by hand updates no time stamp inside it. */
export function revisionOf(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

export function requireCurrent(what: string, seen: string, current: string | null): void {
  if (seen !== current) {
    throw new UsageError('stale', `${what} has changed since you read it, so nothing was done. Look at it again.`);
  }
}
