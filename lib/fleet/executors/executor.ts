import type { Project } from '../../base/project.ts';
import type { Roles } from '../../engines/agent-resolver.ts';
import type { Check } from '../../evidence/checks.ts';
import type { WorkflowResult } from '../../runs/events.ts';
import type { RunContext } from '../../runs/turn.ts';
import type { Ticket } from '../../tickets/ticket.ts';
import type { Checker } from '../merge-queue/checker.ts';

/** All that one job needs to know. Plain JSON with no secret in it, so that it can travel. */
export interface JobSpec {
  /** As it was when the job began. */
  ticket: Ticket;
  /** The task document, from the project's root. For a ticket that has none, `text` is one made from the ticket. */
  task: { path: string; text?: string };
  branch: string;
  /** The tip of the integration branch when the job began. */
  base: string;
  checks: Check[];
  /** What the checks leave behind. */
  byproducts?: string[];
  /** What people wrote on the ticket beyond its task, as a document. */
  notes?: string;
  /** Documents and settings that the branch lacks, from the project's root. The copy list is not among them. */
  bring: string[];
  roles: Roles;
  currentModel?: string;
  /** Why an earlier job on this ticket ended. */
  earlierFailure?: string;
  /** It is for a worker, so its work is in checkpoints and not in a worktree here. */
  remote?: boolean;
}

export interface JobResult extends WorkflowResult {
  /** The tip of the job's branch, with all of its work, passed or not. */
  commit?: string;
  /** The plan's checklist items that reviewers confirmed. */
  completed?: string[];
  /** Something that the user should know, though the work passed. */
  caveat?: string;
  /** How many rejections by the merge queue the work has been through. */
  repairs?: number;
  /** The tip of the integration branch that the latest repair brought in. */
  mergedWith?: string;
}

/** What the coordinator lends to a job. Whatever the job does must reach `journal`: tickets move by its events. */
export type JobContext = Pick<RunContext, 'journal' | 'budget' | 'signal' | 'askPermission' | 'onActivity'> &
  Pick<Project, 'config'> & {
    /** Says who has the job now: nobody, while it waits for a worker. */
    onWorker?(name: string | undefined): void;
  };

/** Where a coordinator and its workers meet. What is left out comes from the config. */
export interface TemporalOptions {
  address: string;
  remote?: string;
  queue?: string;
}

/** Runs one job and returns its branch. The scheduler and the merge queue do not care where. */
export interface Executor {
  /** Goes on from what `journal` holds. Throws what would stop every job alike: a stop, the budget, a wrong key. */
  run(spec: JobSpec, context: JobContext): Promise<JobResult>;
  /** Runs the merge queue's checks, if they are not to run on this machine. */
  checker?: Checker;
}
