import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { type AddressInfo, isIPv6 } from 'node:net';
import { getRequestListener } from '@hono/node-server';
import { hasCode, messageOf, UsageError } from '../../base/errors.ts';
import { findRoot } from '../../base/project.ts';
import type { Context } from '../../operations/operation.ts';
import { loadOperations, type Toolset } from '../../operations/table.ts';
import { preloadTickets } from '../../queries/live-tickets.ts';
import { openStore } from '../../tickets/store.ts';
import { createApp } from './app.ts';
import { Credentials } from './credentials.ts';

const FIRST_PORT = 4747;
const PORTS_TRIED = 20;
const LOOPBACK = ['localhost', '127.0.0.1', '[::1]'];

export interface ServeOptions {
  port: number | undefined;
  host: string;
  otherNames: string[];
  mcpToolsets: Toolset[];
}

/** Starts the server, which runs until the signal fires. Runs that it started go on, in their own processes. */
export async function serveDashboard({ port, host, otherNames, mcpToolsets }: ServeOptions, context: Context) {
  const { directory, signal, warn } = context;
  const credentials = await Credentials.create(findRoot(directory));
  const name = isIPv6(host) ? `[${host}]` : host;
  const app = createApp({
    directory,
    signal,
    warn,
    credentials,
    hostNames: [...LOOPBACK, name, ...otherNames].map((each) => each.toLowerCase()),
    operations: await loadOperations(),
    tools: await loadOperations(mcpToolsets),
  });
  const server = createServer(getRequestListener(app.fetch));
  const url = `http://${name}:${await listen(server, host, port)}/`;
  if (!LOOPBACK.includes(name)) {
    warn('Other machines can reach the dashboard, and its traffic is not encrypted. Prefer an SSH tunnel.');
  }
  const close = () => server.close().closeAllConnections();
  if (signal.aborted) close();
  signal.addEventListener('abort', close);
  void readAhead(context);
  const { token = null } = credentials;
  return { url, token, link: token ? `${url}?token=${token}` : url };
}

/** Reads the tickets while the browser loads the page. */
async function readAhead(context: Context): Promise<void> {
  try {
    await preloadTickets(openStore(context.project), context.signal);
  } catch {
    // The page learns the cause from its own requests.
  }
}

async function listen(server: Server, host: string, wanted: number | undefined): Promise<number> {
  for (let port = wanted ?? FIRST_PORT; ; port++) {
    try {
      await once(server.listen(port, host), 'listening');
      return (server.address() as AddressInfo).port;
    } catch (error) {
      if (wanted === undefined && hasCode(error, 'EADDRINUSE') && port < FIRST_PORT + PORTS_TRIED) continue;
      throw new UsageError('cannot-listen', `${messageOf(error)}. Choose another --port or --host.`);
    }
  }
}
