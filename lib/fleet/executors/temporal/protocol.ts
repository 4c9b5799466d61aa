// What coordinator and workers say to each other. Workflows import this file, so it imports only types.
import type { Activity, PermissionAnswer, PermissionRequest } from '../../../engines/engine.ts';
import type { NewEvent, RunEvent } from '../../../runs/events.ts';
import type { CheckRequest } from '../../merge-queue/checker.ts';
import type { JobResult, JobSpec } from '../executor.ts';
import type { SharedSettings } from './shared-settings.ts';

/** The type of the failure with which the coordinator refuses work that it no longer wants. */
export const ABANDONED = 'Abandoned';
/** The types of failure with which a worker of another version refuses work. The second is the SDK's own. */
export const OTHER_VERSION = ['other-version', 'NotFoundError'] as const;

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

// These messages are small, and go through Temporal.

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

/** An error in serialisable form, which keeps its kind between machines. */
export interface Failure {
  kind: 'stopped' | 'engine' | 'job';
  code: string;
  message: string;
}

export type Ending<Result = JobResult> = { result: Result } | { failure: Failure };

/** `admit` and `ask` answer the Updates of the same name. */
export interface CoordinatorActivities {
  /** Takes in what the attempt at the `previous` ref left, and prepares another, unless that one ended the job. */
  advance(previous?: string): Promise<{ stage: string; assignment: Assignment } | null>;
  admit(progress: Progress, turn: { id: string; step?: string }): Promise<Ending<{ remainingUsd?: number }>>;
  ask(progress: Progress, request: PermissionRequest): Promise<PermissionAnswer>;
}

export interface WorkerActivities {
  stage(assignment: Assignment): Promise<void>;
  /** Returns the commit that holds the `Ending`. */
  check(assignment: Assignment): Promise<string>;
}

// Everything below goes through the git remote.

/** What comes with every job and check. */
export interface Terms {
  version: string;
  /** The path from the top of the repository to the project. */
  prefix: string;
  rules: SharedSettings;
}

/** Everything that a worker needs to start or continue a job. */
export interface JobPayload {
  /** The id of the job's run. */
  job: string;
  spec: JobSpec;
  journal: RunEvent[];
  /** The commit with the job's code so far. */
  work: string;
}

/** A call to one of the methods of a `Checker`. */
export interface CheckPayload {
  /** The id of the fleet's run, or of the command. Its checks share their worktrees. */
  caller: string;
  commit: string;
  /** Absent when the checks are to be found and tried. */
  request?: CheckRequest;
}

/** An attempt's events so far, and the code as they left it. The first release wrote no `ref` and no `worker`. */
export interface Checkpoint {
  ref?: string;
  worker?: string;
  events: NewEvent[];
  work: string;
  ending?: Ending;
}
