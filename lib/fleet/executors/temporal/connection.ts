import { once, setMaxListeners } from 'node:events';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { Context } from '@temporalio/activity';
import { Client, Connection, defaultGrpcRetryOptions, makeGrpcRetryInterceptor } from '@temporalio/client';
import { DefaultLogger, NativeConnection, Runtime, Worker, type WorkerOptions } from '@temporalio/worker';
import { untilAborted } from '../../../base/abort.ts';
import { messageOf, UsageError } from '../../../base/errors.ts';
import { packageVersion } from '../../../base/package.ts';
import type { Project } from '../../../base/project.ts';
import { oneLine } from '../../../base/text.ts';

/** Temporal Cloud bills each heartbeat, so there are few. At this share of the timeout, one may be lost. */
export const HEARTBEAT_SHARE = 0.4;
/** A poller that has been silent for longer has gone, though Temporal still lists it. */
const POLL_MS = 70_000;
const RETRY_MS = 2000;
/** TASK_QUEUE_TYPE_ACTIVITY in Temporal's API. */
const ACTIVITY_QUEUE = 2;

type Send<T> = (workflows: Client['workflow']) => Promise<T>;

export interface Temporal {
  /** Sends a request to Temporal. Rejects with the reason of `signal` as soon as that fires. */
  request<T>(signal: AbortSignal, send: Send<T>): Promise<T>;
  /** Takes tasks from a queue for as long as the connection is in use. */
  serve(options: WorkerOptions): Promise<void>;
  /** Fires when one of those queues can no longer be served. */
  failed: AbortSignal;
  /** The names of the workers on a task queue that run another version. */
  otherVersionsOn(queue: string): Promise<string[]>;
}

let hasRuntime = false;

/** Connects for as long as `use` takes. Activities that are running then are cancelled, and waited for. */
export async function withTemporal<T>(
  project: Project,
  address: string,
  name: string,
  use: (temporal: Temporal) => Promise<T>,
): Promise<T> {
  const version = ` (Lemnos ${packageVersion()})`;
  const identity = name + version;
  const { namespace, waitMinutes } = project.config.fleet.temporal;
  const target = { address, tls: tlsOptions(project), apiKey: process.env.TEMPORAL_API_KEY || undefined };
  const connection = await connect(target, namespace);
  const [closing, failing] = [new AbortController(), new AbortController()];
  // The native connection would serve a client too, but it gives up within seconds and cannot cancel a request.
  const requests = Connection.lazy({ ...target, ...retrying(waitMinutes, closing.signal) });
  const client = new Client({ connection: requests, namespace, identity });
  const served: Promise<unknown>[] = [];
  try {
    return await use({
      request: (signal, send) => request(client, signal, send),
      failed: failing.signal,
      async serve(options) {
        const shared = { connection, namespace, identity, maxHeartbeatThrottleInterval: 1000 };
        const worker = await Worker.create({ ...shared, ...options });
        served.push(worker.runUntil(once(closing.signal, 'abort')).catch((error) => failing.abort(error)));
      },
      async otherVersionsOn(queue) {
        const question = { namespace, taskQueue: { name: queue }, taskQueueType: ACTIVITY_QUEUE };
        const { pollers } = await connection.workflowService.describeTaskQueue(question);
        return pollers
          .filter(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * 1000 < POLL_MS)
          .flatMap(({ identity }) => (identity && !identity.endsWith(version) ? identity : []));
      },
    });
  } finally {
    closing.abort();
    await Promise.all(served);
    // A retry that is already due would throw on a closed connection, where nothing can catch it.
    setTimeout(() => requests.close(), 2 * RETRY_MS).unref();
    await connection.close();
  }
}

async function connect(target: { address: string }, namespace: string): Promise<NativeConnection> {
  if (!hasRuntime)
    Runtime.install({
      // Lemnos stops in its own order, and keeps stdout for its result.
      shutdownSignals: [],
      logger: new DefaultLogger('ERROR'),
      telemetryOptions: { logging: { filter: { core: 'ERROR', other: 'ERROR' }, forward: {} } },
    });
  hasRuntime = true;
  let connection: NativeConnection | undefined;
  try {
    connection = await NativeConnection.connect(target);
    await connection.workflowService.describeNamespace({ namespace });
    return connection;
  } catch (error) {
    await connection?.close();
    throw new UsageError(
      'no-temporal',
      `Cannot use the namespace "${namespace}" of Temporal at ${target.address}: ${oneLine(messageOf(error))}. Check the address, fleet.temporal in the config, and TEMPORAL_API_KEY.`,
    );
  }
}

/** The options with which requests outlast a restart of the server, or a gap in the network. */
function retrying(minutes: number, closing: AbortSignal) {
  const usual = defaultGrpcRetryOptions({ maxAttempts: (minutes * 60_000) / RETRY_MS, maxIntervalMs: () => RETRY_MS });
  const retry = makeGrpcRetryInterceptor({
    ...usual,
    retryableDecider: (attempt, status) => !closing.aborted && usual.retryableDecider(attempt, status),
  });
  return { interceptors: [retry], channelArgs: { 'grpc.max_reconnect_backoff_ms': RETRY_MS } };
}

/** The SDK's own cancellation does not reach a request that it is retrying, and never lets go of its signal. */
function request<T>(client: Client, signal: AbortSignal, send: Send<T>) {
  const over = new AbortController();
  setMaxListeners(0, signal, over.signal);
  const answer = () => client.withAbortSignal(over.signal, () => send(client.workflow));
  return untilAborted(signal, answer).finally(() => over.abort());
}

/** Tells Temporal that the current activity is alive, for as long as `work` takes. */
export async function withHeartbeat<T>(work: () => Promise<T>, details?: () => unknown): Promise<T> {
  const context = Context.current();
  const interval = (context.info.heartbeatTimeoutMs ?? 0) * HEARTBEAT_SHARE;
  const timer = setInterval(() => context.heartbeat(details?.()), interval);
  return work().finally(() => clearInterval(timer));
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
