import type { Config } from '../../../base/config-schema.ts';
import type { Activity, PermissionAnswer, PermissionRequest } from '../../../engines/engine.ts';
import type { NewEvent, RunEvent } from '../../../runs/events.ts';
import type { JobResult, JobSpec } from '../executor.ts';

// Through Temporal: only what is small.

/** All that a job's workflow knows of it. */
export interface JobRef {
  /** The id of its run. */
  job: string;
  ticket: string;
  /** The task queue of its coordinator, and that of the workers. */
  coordinator: string;
  queue: string;
  heartbeatSeconds: number;
  waitMinutes: number;
}

/** One worker's turn at a job. Only the latest is listened to. */
export interface Lease {
  /** Temporal's id for one execution of the job's workflow, and its count of attempts within that. */
  execution: string;
  attempt: number;
  worker: string;
}

/** An error that must keep its kind on the way. */
export interface Failure {
  kind: 'stopped' | 'engine' | 'job';
  code: string;
  message: string;
}

export interface Report {
  /** How many events of this lease came before, so that a report can safely arrive twice. */
  offset: number;
  /** The events are here, or in the parcel that `checkpoint` names. */
  events?: NewEvent[];
  checkpoint?: string;
  activity?: Activity;
}

/** What a worker may ask of the coordinator. An empty answer to `admit` or `ask` means: not yet, ask again. */
export interface Calls {
  join(nothing: null): Promise<{ brief: string }>;
  report(report: Report): Promise<{ exhausted?: Failure }>;
  /** `request` counts the worker's requests, so that one which is repeated gets the same answer. */
  admit(request: number): Promise<{ admitted?: true; refused?: Failure }>;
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
  /** Null when the caller holds the job no longer. */
  answer(call: Call): Promise<object | null>;
}

// Through the git remote: everything else.

/** What a worker starts from. */
export interface JobPayload {
  version: string;
  /** From the top of the repository to the project. */
  prefix: string;
  spec: JobSpec;
  rules: Rules;
  journal: RunEvent[];
  /** The commit with the job's code so far. */
  work: string;
}

/** The settings that hold on every worker. */
export type Rules = Omit<Config, 'engine' | 'engines' | 'fleet'> & {
  fleet: Pick<Config['fleet'], 'maxSendBacks' | 'setup' | 'copy'>;
};

export type Ending = { result: JobResult } | { failure: Failure };

/** Finished steps, and the code as they left it. */
export interface Checkpoint {
  events: NewEvent[];
  work: string;
  ending?: Ending;
}
