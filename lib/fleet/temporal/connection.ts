import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Context } from '@temporalio/activity';
import { Client } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, type WorkerOptions } from '@temporalio/worker';
import { messageOf, UsageError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { oneLine } from '../../base/text.ts';

/** A cancellation arrives with the answer to a heartbeat, so this is also how soon a stop is noticed. */
const HEARTBEAT_MS = 1000;

export interface Temporal {
  client: Client;
  /** What every Temporal worker on this connection is made with. */
  workerOptions: Partial<WorkerOptions>;
  close(): Promise<void>;
}

let hasRuntime = false;

export async function connect(project: Project, address: string, identity: string): Promise<Temporal> {
  const { namespace } = project.config.fleet.temporal;
  const security = { tls: tlsOptions(project), apiKey: process.env.TEMPORAL_API_KEY || undefined };
  if (!hasRuntime) installRuntime();
  let connection: NativeConnection | undefined;
  try {
    connection = await NativeConnection.connect({ address, ...security });
    await connection.workflowService.describeNamespace({ namespace });
  } catch (error) {
    await connection?.close();
    throw new UsageError(
      'no-temporal',
      `Cannot use the namespace "${namespace}" of Temporal at ${address}: ${oneLine(messageOf(error))}. Check the address, fleet.temporal in the config, and TEMPORAL_API_KEY.`,
    );
  }
  return {
    client: new Client({ connection, namespace, identity }),
    workerOptions: { connection, namespace, identity, maxHeartbeatThrottleInterval: HEARTBEAT_MS },
    close: connection.close.bind(connection),
  };
}

/** Tells Temporal that the current activity is alive, for as long as `work` takes. */
export async function withHeartbeat<T>(work: () => Promise<T>): Promise<T> {
  const context = Context.current();
  const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS / 2);
  return work().finally(() => clearInterval(timer));
}

function installRuntime(): void {
  Runtime.install({
    // Lemnos stops in its own order, and keeps stdout for its result.
    shutdownSignals: [],
    logger: new DefaultLogger('ERROR'),
    telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
  });
  hasRuntime = true;
}

/** Undefined leaves it to the SDK, which uses TLS when there is an API key. */
function tlsOptions({ root, config }: Project) {
  const { tls } = config.fleet.temporal;
  if (typeof tls !== 'object') return tls;
  const read = (path: string) => {
    try {
      return readFileSync(resolve(root, path));
    } catch (error) {
      throw new UsageError('bad-config', `${messageOf(error)}. Correct fleet.temporal.tls in the config.`);
    }
  };
  return {
    serverNameOverride: tls.serverName,
    serverRootCACertificate: tls.ca ? read(tls.ca) : undefined,
    clientCertPair: tls.client && { crt: read(tls.client.cert), key: read(tls.client.key) },
  };
}
