import { rm } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/client';
import { printStack } from '../../../../base/debug.ts';
import { hasCode, messageOf, UsageError } from '../../../../base/errors.ts';
import { writeAtomic } from '../../../../base/files.ts';
import { withStopSignal } from '../../../../base/stop-scope.ts';
import { resolveAgents } from '../../../../engines/agent-resolver.ts';
import { OWN_BRANCHES } from '../../../../repo/git.ts';
import { releaseTrees } from '../../../../repo/held-trees.ts';
import { removeWorktree } from '../../../../repo/worktrees.ts';
import { logLine } from '../../../../runs/describe.ts';
import { isFatal } from '../../../../runs/fatal.ts';
import { Journal, runFiles } from '../../../../runs/journal.ts';
import { Run } from '../../../../runs/run.ts';
import { Stopped } from '../../../../runs/stop.ts';
import type { RunContext } from '../../../../runs/turn.ts';
import { BASE, JOB } from '../../../job/keys.ts';
import { uncommittedSettings } from '../../../job/uncommitted.ts';
import { Workspace } from '../../../job/workspace.ts';
import { type Repository, worktreeOf } from '../../../repository.ts';
import type { JobSpec } from '../../executor.ts';
import { workOn, writeTicketDocuments } from '../../local/executor.ts';
import { withHeartbeat } from '../connection.ts';
import { failureOf, hasType, rootCause } from '../failures.ts';
import { isSentToWorkers, writeFiles } from '../files.ts';
import { documentsOf } from '../payload.ts';
import { type Attempt, type Ending, type JobPayload, OTHER_VERSION, type Progress } from '../protocol.ts';
import { findSecrets, type Mask, masking } from '../secrets.ts';
import { Checkpoints, SECRET_IN_CODE } from './checkpoints.ts';
import { fetchPayload, type WorkerContext } from './context.ts';
import { remoteContext, STAGE_OVER } from './remote-context.ts';
import { Reporter } from './reporter.ts';
import { linkToWorkflow } from './workflow-link.ts';

/**
 * The prefix of a worker's branches, one for each attempt. Workers clean up by it, so a rename would strand old ones.
 */
export const ATTEMPT_BRANCHES = `${OWN_BRANCHES}shift/`;

/** How long a job that is told to stop may take to push what it has. */
const LAST_PUSH_MS = 10_000;

/** The activity in which a worker goes on from a job's latest checkpoint, to the end of that stage. */
export class JobAttempt {
  readonly #worker: WorkerContext;
  readonly #attempt: Attempt;
  readonly #name: string;
  /** Aborts the job's work. */
  readonly #stop = new AbortController();
  /** Aborts the pushes as well. */
  readonly #lost = new AbortController();
  #mask: Mask;
  #reporter: Reporter | undefined;

  constructor(worker: WorkerContext, attempt: Attempt) {
    this.#worker = worker;
    this.#attempt = attempt;
    this.#name = `${attempt.ticket}-${posix.basename(attempt.ref).slice(0, 8)}`;
    this.#mask = masking(findSecrets(worker.repository.project));
  }

  async run(): Promise<void> {
    const activity = Context.current();
    activity.cancelled.catch((cancellation) => {
      const { cancelRequested, workerShutdown } = activity.cancellationDetails ?? {};
      this.#stop.abort(new Stopped('stopped', 'The worker was told to stop.'));
      // Any other cancellation means that another worker has the job, so nothing more is worth pushing.
      setTimeout(this.#giveUp, cancelRequested || workerShutdown ? LAST_PUSH_MS : 0, cancellation).unref();
    });
    const work = async (beat: () => void) => {
      try {
        this.#log(await withStopSignal(this.#stop.signal, () => this.#work(beat)));
      } catch (error) {
        printStack(error);
        const cause = rootCause(this.#lost.signal.reason ?? error);
        this.#log(activity.cancellationSignal.aborted ? 'stopped' : `given up: ${messageOf(cause)}`);
        if (activity.cancellationDetails?.cancelRequested) throw activity.cancellationSignal.reason;
        if (hasType(cause, ...OTHER_VERSION)) throw cause;
        // The error is made anew, so that no more than this text reaches Temporal's history.
        throw ApplicationFailure.retryable(this.#mask(`${this.#worker.name}: ${messageOf(cause)}`));
      } finally {
        this.#giveUp(new Error('The attempt is over.'));
        await this.#cleanUp().catch((error) => this.#log(`was not tidied up: ${messageOf(error)}`));
      }
    };
    await withHeartbeat(this.#attempt, work, this.#progress);
  }

  readonly #giveUp = (error: unknown) => {
    this.#lost.abort(error);
    this.#stop.abort(new Stopped('stopped', messageOf(error)));
  };

  readonly #progress = (): Progress =>
    this.#mask({
      ref: this.#attempt.ref,
      worker: this.#worker.name,
      pushed: 0,
      events: [],
      ...this.#reporter?.progress(),
    });

  /** Returns how the attempt ended, for the log. */
  async #work(beat: () => void): Promise<string> {
    const { remote, engine, name } = this.#worker;
    const { ref, ticket } = this.#attempt;
    const { signal } = this.#stop;
    this.#log('taken');
    const { payload, here } = await fetchPayload<JobPayload>(this.#worker, this.#attempt, signal);
    // The coordinator's copy list may name more files.
    const secrets = findSecrets(here.project);
    this.#mask = masking(secrets);
    const workspace = await this.#openWorkspace(here, payload);
    const checkpoints = new Checkpoints(here, workspace, payload, this.#attempt.payload, secrets);
    const reporter = new Reporter(async (events, ending) => {
      // A job that holds a secret is given up, and must still say so.
      const until = hasCode(this.#lost.signal.reason, SECRET_IN_CODE) ? undefined : this.#lost.signal;
      await remote.push(await checkpoints.pack({ ref, worker: name, events, ending }), ref, until);
    }, this.#giveUp);
    this.#reporter = reporter;
    const journal = await this.#copyJournal(payload);
    journal.onEvent((event) => BASE.of(event) && checkpoints.restartAtHead());
    const context = remoteContext(
      {
        workflow: linkToWorkflow(this.#worker, this.#progress, this.#mask),
        checkpoints,
        reporter,
        giveUp: this.#giveUp,
      },
      { project: workspace.project, journal, engine, signal, ticket, worker: name },
    );
    journal.onEvent(({ type }) => type === 'turn-started' && beat());
    try {
      const ending = await this.#runJob(here, workspace, payload.spec, context);
      this.#lost.signal.throwIfAborted();
      if (ending && 'result' in ending) {
        const { outcome, commit } = ending.result;
        ending.result.commit = await checkpoints.commitWork(outcome === 'passed' ? commit : undefined);
      }
      await reporter.flush(signal.aborted ? undefined : ending);
      signal.throwIfAborted();
      if (!ending) return 'has finished a stage';
      return 'result' in ending ? `finished: ${ending.result.outcome}` : `ended: ${ending.failure.message}`;
    } catch (error) {
      const cause = this.#lost.signal.reason ?? error;
      if (!hasCode(cause, SECRET_IN_CODE)) throw error;
      await reporter.withhold({ failure: failureOf(cause) });
      return `ended: ${messageOf(cause)}`;
    } finally {
      journal.close();
    }
  }

  /** Undefined when a stage is over, and the job is not. */
  async #runJob(
    here: Repository,
    workspace: Workspace,
    spec: JobSpec,
    context: RunContext,
  ): Promise<Ending | undefined> {
    const { engine, name } = this.#worker;
    try {
      const agentsByRole = resolveAgents(spec.roles, workspace.project, await engine.catalog(), spec.currentModel);
      return { result: await workOn(here, spec, workspace, new Run(context, agentsByRole)) };
    } catch (error) {
      if (hasCode(error, STAGE_OVER)) return undefined;
      if (!isFatal(error) && !(error instanceof UsageError)) throw error;
      const failure = failureOf(error);
      if (failure.kind !== 'stopped') failure.message = `On the worker ${name}: ${failure.message}`;
      return { failure };
    }
  }

  /**
   * The code and documents are the coordinator's. The copy list, and any settings that may hold keys, are the worker's.
   */
  async #openWorkspace(here: Repository, { spec, work }: JobPayload): Promise<Workspace> {
    const settings = (await uncommittedSettings(here)).filter((path) => !isSentToWorkers(path));
    const branch = ATTEMPT_BRANCHES + this.#name;
    const workspace = await Workspace.open(here, {
      path: worktreeOf(here, branch),
      branch,
      start: work,
      bring: [...settings, ...here.project.config.fleet.copy],
      refresh: true,
      signal: this.#stop.signal,
    });
    writeFiles(workspace.project.root, await documentsOf(here, this.#attempt.payload));
    await writeTicketDocuments(workspace, spec);
    await workspace.exclude(spec.bring.filter(isSentToWorkers));
    return workspace;
  }

  async #copyJournal({ journal: events, spec }: JobPayload): Promise<Journal> {
    const { job, ticket } = this.#attempt;
    const root = join(this.#worker.scratch, this.#name);
    await writeAtomic(runFiles(root, job).journal, events.map((event) => `${JSON.stringify(event)}\n`).join(''));
    const journal = await Journal.open(root, job, { workflow: JOB.name, subject: ticket, input: spec, roles: {} });
    journal.onEvent((event) => {
      const text = logLine(event);
      if (text) this.#log(text);
    });
    return journal;
  }

  async #cleanUp(): Promise<void> {
    const { repository, remote, scratch } = this.#worker;
    const branch = ATTEMPT_BRANCHES + this.#name;
    await removeWorktree(repository.checkout, worktreeOf(repository, branch), branch);
    await releaseTrees(repository.checkout, this.#attempt.job);
    await rm(join(scratch, this.#name), { recursive: true, force: true });
    await remote.forget(this.#attempt.ref);
  }

  #log(text: string): void {
    this.#worker.log(`${this.#attempt.ticket} ${text}`);
  }
}
