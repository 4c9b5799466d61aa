// What a job keeps in its journal.
import type { WorkflowResult } from '../../runs/events.ts';
import { Key } from '../../runs/key.ts';
import type { RunKind } from '../../workflows/workflow.ts';
import type { JobResult, JobSpec } from '../executors/executor.ts';
import type { Rejection } from '../merge-queue/rejection.ts';
import type { Move } from './moves.ts';

export const JOB: RunKind<JobSpec> = { name: 'job' };

/** What the code gate last said of the job's work. */
export interface CodeVerdict
  extends Pick<WorkflowResult, 'score' | 'verified' | 'evidence' | 'requirements' | 'summary' | 'report'> {
  /** The tree that passed. It is absent when the work fell short. */
  tree?: string;
}

/** The commit that the job's changes are measured from. */
export const BASE = new Key<string>('base');
export const MOVE = new Key<Move>('move');
export const CODE_VERDICT = new Key<CodeVerdict>('code-verdict');
/** The tree that the reviewer of a stage was last shown. */
export const READ_BY_STAGE = new Key<{ tree: string }>('read-by-stage');
/** The result of the job's route, and then that of its latest repair. */
export const RESULT = new Key<JobResult>('result');
/** Numbered from 1. */
export const REJECTION = new Key<Rejection>('rejection');
/** The commit that the work landed as. There is none when the work changed nothing. */
export const LANDED = new Key<string | undefined>('landed');
