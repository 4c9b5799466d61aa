// What coordinator and workers say to each other through Temporal. Workflows import this file, so it imports only types.
import type { Activity, PermissionAnswer, PermissionRequest } from '../../../engines/engine.ts';
import type { NewEvent } from '../../../runs/events.ts';
import type { Ending } from '../../transport/ending.ts';
import type { VERSION_MISMATCH } from '../../transport/payloads.ts';

/** The type of the failure with which the coordinator refuses work that it no longer wants. */
export const ABANDONED = 'Abandoned';
/** The types of failure with which a worker of another version refuses work. The second is the SDK's own. */
export const OTHER_VERSION = ['other-version' satisfies typeof VERSION_MISMATCH, 'NotFoundError'] as const;

/** Temporal wraps an error once for each layer that it passes. */
export function rootCause(error: unknown): unknown {
  return error instanceof Error && error.cause ? rootCause(error.cause) : error;
}

export function hasType(error: unknown, ...types: readonly string[]): boolean {
  const cause = rootCause(error);
  return cause instanceof Error && 'type' in cause && types.includes(String(cause.type));
}

/** The task queue of the merge queue's checks, which must not wait behind jobs. */
export const checksQueue = (queue: string) => `${queue}-checks`;

/** What every workflow is told. */
export interface Dispatch {
  /** The workers' task queue. */
  queue: string;
  heartbeatSeconds: number;
  /** How long a check waits for a worker to take it. A fleet's checks wait for ever. */
  waitSeconds?: number;
}

/** Where a worker finds its payload, and puts what it makes of it. No two assignments have the same `ref`. */
export interface Assignment {
  ref: string;
  payload: string;
  /** Starts its lines in the worker's log. */
  label: string;
}

/** How far an attempt has come. Each report holds all that the earlier ones did, so any may be lost or come twice. */
export interface Progress {
  ref: string;
  worker: string;
  /** How many of the attempt's events are in the checkpoint on the remote. */
  pushed: number;
  /** The events after those, as far as they need no files. */
  events: NewEvent[];
  activity?: Activity;
}

/** `admit` and `ask` answer the Updates of the same name. */
export interface CoordinatorActivities {
  /** Takes in what the attempt at the `previous` ref left, and prepares another, unless that one ended the job. */
  advance(previous?: string): Promise<{ stage: string; assignment: Assignment } | null>;
  admit(progress: Progress, turn: { step?: string }): Promise<Ending<{ remainingUsd?: number }>>;
  ask(progress: Progress, request: PermissionRequest): Promise<PermissionAnswer>;
}

export interface WorkerActivities {
  stage(assignment: Assignment): Promise<void>;
  /** Returns the commit that holds the `Ending`. */
  check(assignment: Assignment): Promise<string>;
}
