import type { Config } from '../../../base/config-schema.ts';
import type { Activity, PermissionAnswer, PermissionRequest } from '../../../engines/engine.ts';
import type { NewEvent, RunEvent } from '../../../runs/events.ts';
import type { CheckRequest } from '../../merge-queue/checker.ts';
import type { JobResult, JobSpec } from '../executor.ts';

// These messages are small, and go through Temporal. Workflows import this file, so it imports only types.

/** The type of the failure with which either side leaves work that the other no longer wants. */
export const ABANDONED = 'Abandoned';
/** The type of the failure with which a worker of another version refuses work. Temporal's SDK has its own. */
export const OTHER_VERSION = ['OtherVersion', 'NotFoundError'] as const;

/** The task queue of the merge queue's checks, which must not wait behind jobs. */
export const checksQueue = (queue: string) => `${queue}-checks`;

/** What every workflow is told. */
export interface Dispatch {
  /** The workers' task queue. */
  queue: string;
  heartbeatSeconds: number;
}

export interface JobRef extends Dispatch {
  /** The id of the job's run. */
  job: string;
  ticket: string;
}

/** Where a worker finds its payload, and puts what it makes of it. */
export interface Assignment {
  ref: string;
  payload: string;
  heartbeatSeconds: number;
}

/** One worker's go at a stage of a job. Its `ref` is its own, and so identifies it. */
export interface Attempt extends Assignment {
  job: string;
  ticket: string;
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

/** The Updates of a job's workflow. The coordinator's activity of the same name answers each. */
export interface Updates {
  admit(progress: Progress, turn: { id: string; step?: string }): Promise<Ending<{ remainingUsd?: number }>>;
  ask(progress: Progress, request: PermissionRequest): Promise<PermissionAnswer>;
}

export type CoordinatorActivities = {
  [Name in keyof Updates]: (jobRef: JobRef, ...args: Parameters<Updates[Name]>) => ReturnType<Updates[Name]>;
} & {
  /** Takes in what the `previous` attempt left, and prepares another, unless that one ended the job. */
  advance(jobRef: JobRef, previous?: string): Promise<{ stage: string; attempt: Attempt } | null>;
};

export interface WorkerActivities {
  stage(attempt: Attempt): Promise<void>;
  /** Returns the commit that holds the `Ending`. */
  check(assignment: Assignment): Promise<string>;
}

// Everything below goes through the git remote.

export interface Payload {
  version: string;
  /** The path from the top of the repository to the project. */
  prefix: string;
  rules: SharedSettings;
}

/** Everything that a worker needs to start or continue a job. */
export interface JobPayload extends Payload {
  spec: JobSpec;
  journal: RunEvent[];
  /** The commit with the job's code so far. */
  work: string;
}

/** A call to one of the methods of a `Checker`. */
export interface CheckPayload extends Payload {
  /** The id of the fleet's run. Its checks share their worktrees. */
  fleet: string;
  commit: string;
  /** Absent when the checks are to be found and tried. */
  run?: CheckRequest;
}

/** The settings that hold on every worker. */
export type SharedSettings = Omit<Config, 'engine' | 'engines' | 'notify' | 'fleet'> & {
  fleet: Pick<Config['fleet'], 'maxSendBacks' | 'setup' | 'copy'>;
};

/** An attempt's events so far, and the code as they left it. The first release wrote no `ref` and no `worker`. */
export interface Checkpoint {
  ref?: string;
  worker?: string;
  events: NewEvent[];
  work: string;
  ending?: Ending;
}
