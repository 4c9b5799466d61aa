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
import { packageVersion } from '../../../base/package.ts';
import type { Project } from '../../../base/project.ts';
import { oneLine } from '../../../base/text.ts';

/** Temporal Cloud bills each heartbeat, so there are few. At this share of the timeout, one may be lost. */
const HEARTBEAT_SHARE = 0.4;
/** A poller that has been silent for longer has gone, though Temporal still lists it. */
const POLL_MS = 70_000;
const RETRY_MS = 2000;
/** TASK_QUEUE_TYPE_ACTIVITY in Temporal's API. */
const ACTIVITY_QUEUE = 2;

export interface Temporal {
  /** Sends a request to Temporal. Rejects with the reason of `signal` as soon as that fires. */
  request<T>(signal: AbortSignal, send: (workflows: WorkflowClient) => Promise<T>): Promise<T>;
  /** The options that every Temporal worker on this connection shares. */
  workerOptions: Partial<WorkerOptions>;
  /** The names of the workers on a task queue that run another version. */
  otherVersionsOn(queue: string): Promise<string[]>;
  close(): Promise<void>;
}

let hasRuntime = false;

export async function connect(project: Project, address: string, name: string): Promise<Temporal> {
  const version = ` (Lemnos ${packageVersion()})`;
  const identity = name + version;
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
    workerOptions: { connection, namespace, identity, maxHeartbeatThrottleInterval: '1 second' },
    async otherVersionsOn(queue) {
      const question = { namespace, taskQueue: { name: queue }, taskQueueType: ACTIVITY_QUEUE };
      const { pollers } = await connection.workflowService.describeTaskQueue(question);
      return pollers
        .filter(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < POLL_MS)
        .flatMap(({ identity }) => (identity && !identity.endsWith(version) ? identity : []));
    },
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

/** A cancellation arrives with the answer to a heartbeat, so this is also how soon a stop is noticed. */
export function heartbeatMs({ heartbeatSeconds }: { heartbeatSeconds: number }): number {
  return heartbeatSeconds * 1000 * HEARTBEAT_SHARE;
}

/** Tells Temporal that the current activity is alive, for as long as `work` takes. `beat` brings the next one forward. */
export async function withHeartbeat<T>(
  settings: { heartbeatSeconds: number },
  work: (beat: () => void) => Promise<T>,
  details?: () => unknown,
): Promise<T> {
  const context = Context.current();
  const beat = () => {
    context.heartbeat(details?.());
    timer.refresh();
  };
  const timer = setInterval(beat, heartbeatMs(settings));
  return work(beat).finally(() => clearInterval(timer));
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
