import type { Config } from '../../../base/config-schema.ts';
import type { Activity, PermissionAnswer, PermissionRequest } from '../../../engines/engine.ts';
import type { NewEvent, RunEvent } from '../../../runs/events.ts';
import type { JobResult, JobSpec } from '../executor.ts';

// These messages are small, and go through Temporal.

/** Identifies a job. Its Temporal workflow knows nothing else about it. */
export interface JobRef {
  /** The id of the job's run. */
  job: string;
  ticket: string;
  /** The task queue of the job's coordinator, and that of the workers. */
  coordinator: string;
  queue: string;
  heartbeatSeconds: number;
  waitMinutes: number;
}

/** One worker's claim on a job. The coordinator accepts calls only under the latest lease. */
export interface Lease {
  /** Temporal's id for one execution of the job's workflow, and its count of attempts within that. */
  execution: string;
  attempt: number;
  worker: string;
}

/** An error in serialisable form, which keeps its kind between machines. */
export interface Failure {
  kind: 'stopped' | 'engine' | 'job';
  code: string;
  message: string;
}

export interface Report {
  /** How many events of this lease came before, so that a report can safely arrive twice. */
  offset: number;
  /** The events are either here, or in the payload commit that `checkpoint` names. */
  events?: NewEvent[];
  checkpoint?: string;
  activity?: Activity;
}

/**
 * The calls that a worker can make to the coordinator. An empty answer to `admit` or `ask` means: not yet, ask again.
 */
export interface Calls {
  /** Takes the job. `brief` is the commit that holds its `JobPayload`; workers of every version read that key. */
  join(nothing: null): Promise<{ brief: string }>;
  report(report: Report): Promise<{ exhausted?: Failure }>;
  /** `request` counts the worker's requests, so that one which is repeated gets the same answer. */
  admit(request: number): Promise<{ admitted?: true; remainingUsd?: number; refused?: Failure }>;
  ask(request: PermissionRequest): Promise<{ answer?: PermissionAnswer }>;
  withdraw(permissionId: string): Promise<object>;
}

export interface Call<Method extends keyof Calls = keyof Calls> {
  jobRef: JobRef;
  lease: Lease;
  method: Method;
  argument: Parameters<Calls[Method]>[0];
}

/** The type of the failure with which a worker leaves a job that no coordinator wants of it. */
export const ABANDONED = 'Abandoned';

export interface WorkerActivities {
  work(jobRef: JobRef): Promise<void>;
}

export interface CoordinatorActivities {
  /** Answers a worker's call, or returns null when that worker no longer holds the job. */
  answer(call: Call): Promise<object | null>;
}

// Everything below goes through the git remote.

/** Everything that a worker needs to start or continue a job. */
export interface JobPayload {
  version: string;
  /** The path from the top of the repository to the project. */
  prefix: string;
  spec: JobSpec;
  rules: SharedSettings;
  journal: RunEvent[];
  /** The commit with the job's code so far. */
  work: string;
}

/** The settings that hold on every worker. */
export type SharedSettings = Omit<Config, 'engine' | 'engines' | 'notify' | 'fleet'> & {
  fleet: Pick<Config['fleet'], 'maxSendBacks' | 'setup' | 'copy'>;
};

export type Ending = { result: JobResult } | { failure: Failure };

/** Finished steps, and the code as they left it. */
export interface Checkpoint {
  events: NewEvent[];
  work: string;
  ending?: Ending;
}
