import { once, setMaxListeners } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Context } from '@temporalio/activity';
import {
  Client,
  Connection,
  type ConnectionOptions,
  defaultGrpcRetryOptions,
  makeGrpcRetryInterceptor,
  type WorkflowClient,
} from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, type WorkerOptions } from '@temporalio/worker';
import { messageOf, UsageError } from '../../../base/errors.ts';
import type { Project } from '../../../base/project.ts';
import { oneLine } from '../../../base/text.ts';

/** A cancellation arrives with the answer to a heartbeat, so this is also how soon a stop is noticed. */
const HEARTBEAT_MS = 1000;
const RETRY_MS = 2000;

export interface Temporal {
  /** Sends a request to Temporal. Rejects with the reason of `signal` as soon as that fires. */
  request<T>(signal: AbortSignal, send: (workflows: WorkflowClient) => Promise<T>): Promise<T>;
  /** The options that every Temporal worker on this connection shares. */
  workerOptions: Partial<WorkerOptions>;
  close(): Promise<void>;
}

let hasRuntime = false;

export async function connect(project: Project, address: string, identity: string): Promise<Temporal> {
  const { namespace, waitMinutes } = project.config.fleet.temporal;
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
  // The native connection would serve a client too, but it gives up within seconds and cannot cancel a request.
  const requests = retryingConnection({ address, ...security }, waitMinutes);
  const client = new Client({ connection: requests.connection, namespace, identity });
  return {
    request: (signal, send) => request(client, signal, send),
    workerOptions: { connection, namespace, identity, maxHeartbeatThrottleInterval: HEARTBEAT_MS },
    async close() {
      requests.close();
      await connection.close();
    },
  };
}

/** Opens a connection whose requests outlast a restart of the server, or a gap in the network. */
function retryingConnection(options: ConnectionOptions, minutes: number) {
  let isClosed = false;
  const usual = defaultGrpcRetryOptions({ maxAttempts: (minutes * 60_000) / RETRY_MS, maxIntervalMs: () => RETRY_MS });
  const retry = makeGrpcRetryInterceptor({
    ...usual,
    retryableDecider: (attempt, status) => !isClosed && usual.retryableDecider(attempt, status),
  });
  const channelArgs = { 'grpc.max_reconnect_backoff_ms': RETRY_MS };
  const connection = Connection.lazy({ ...options, interceptors: [retry], channelArgs });
  const close = () => {
    isClosed = true;
    // A retry that is already due would throw on a closed connection, where nothing can catch it.
    setTimeout(() => connection.close(), 2 * RETRY_MS).unref();
  };
  return { connection, close };
}

/** The SDK's own cancellation does not reach a request that it is retrying, and never lets go of its signal. */
async function request<T>(client: Client, signal: AbortSignal, send: (workflows: WorkflowClient) => Promise<T>) {
  signal.throwIfAborted();
  const over = new AbortController();
  setMaxListeners(0, signal, over.signal);
  const aborted = once(signal, 'abort', { signal: over.signal }).then(() => Promise.reject(signal.reason));
  try {
    return await Promise.race([aborted, client.withAbortSignal(over.signal, () => send(client.workflow))]);
  } finally {
    over.abort();
  }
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

/**
 * The TLS settings from the config. Undefined leaves the choice to the SDK, which uses TLS when there is an API key.
 */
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
