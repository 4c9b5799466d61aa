import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Context, Operation } from '../../operations/operation.ts';
import { createMcpServer } from './server.ts';

/** Serves until the client hangs up or `signal` fires. Resolves to false when the client's pipe broke. */
export async function serveStdio(operations: Operation[], { directory, signal, warn }: Context): Promise<boolean> {
  const server = createMcpServer(operations, { directory, warn });
  const ended = new Promise<boolean>((resolve) => {
    const close = (cleanly: boolean) => server.close().then(() => resolve(cleanly));
    // Calls in flight still finish and answer, because the process lives until they have.
    process.stdin.once('end', () => resolve(true));
    process.stdout.once('error', () => close(false));
    signal.addEventListener('abort', () => close(true));
  });
  await server.connect(new StdioServerTransport());
  return ended;
}
