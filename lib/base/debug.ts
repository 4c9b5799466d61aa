import { appendFileSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { userStateFolder } from './config.ts';
import { isDebugging } from './debug-mode.ts';

const printed = new Set<unknown>();

/** With LEMNOS_DEBUG=1, prints an error's stack and causes, once. The log serves processes that have no terminal. */
export function printStack(error: unknown): void {
  if (!isDebugging() || printed.has(error)) return;
  printed.add(error);
  const entry = `[lemnos ${process.pid} at ${new Date().toISOString()}] ${inspect(error, { depth: 5 })}\n`;
  process.stderr.write(entry);
  try {
    mkdirSync(userStateFolder(), { recursive: true });
    appendFileSync(join(userStateFolder(), 'debug.log'), entry, { mode: 0o600 });
  } catch {
    // A full disk must not replace the error that is being reported.
  }
}
