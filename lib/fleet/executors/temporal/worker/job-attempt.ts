import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/client';
import { printStack } from '../../../../base/debug.ts';
import { LemnosError, messageOf, UsageError } from '../../../../base/errors.ts';
import { writeAtomic } from '../../../../base/files.ts';
import { packageVersion } from '../../../../base/package.ts';
import { withStopSignal } from '../../../../base/stop-scope.ts';
import { resolveAgents } from '../../../../engines/agent-resolver.ts';
import type { Engine } from '../../../../engines/engine.ts';
import { OWN_BRANCHES } from '../../../../repo/git.ts';
import { releaseTrees } from '../../../../repo/held-trees.ts';
import { removeWorktree } from '../../../../repo/worktrees.ts';
import { logLine } from '../../../../runs/describe.ts';
import { isFatal } from '../../../../runs/fatal.ts';
import { Journal, runFiles } from '../../../../runs/journal.ts';
import { Run } from '../../../../runs/run.ts';
import { Stopped } from '../../../../runs/stop.ts';
import { BASE, JOB } from '../../../job/keys.ts';
import { uncommittedSettings } from '../../../job/uncommitted.ts';
import { Workspace } from '../../../job/workspace.ts';
import { type Repository, worktreeOf } from '../../../repository.ts';
import { workOn, writeTicketDocuments } from '../../local/executor.ts';
import type { Temporal } from '../connection.ts';
import { failureOf, rootCause } from '../failures.ts';
import { isSentToWorkers, writeFiles } from '../files.ts';
import { contentOf, documentsOf } from '../payload.ts';
import type { Ending, JobPayload, JobRef, Lease } from '../protocol.ts';
import { leaseRef, type Remote } from '../remote.ts';
import { findSecrets, type Mask, masking } from '../secrets.ts';
import { applySharedSettings } from '../shared-settings.ts';
import { Checkpoints } from './checkpoints.ts';
import { coordinatorClient } from './coordinator-client.ts';
import { type Link, RemoteContext } from './remote-context.ts';

/**
 * The prefix of a worker's branches, one for each attempt. Workers clean up by it, so a rename would strand old ones.
 */
export const ATTEMPT_BRANCHES = `${OWN_BRANCHES}shift/`;

/** How long a job that is told to stop may take to deliver what it has. */
const LAST_DELIVERY_MS = 10_000;

/** What the jobs on one worker share. */
export interface WorkerContext {
  name: string;
  repository: Repository;
  remote: Remote;
  temporal: Temporal;
  engine: Engine;
  /** Holds the copies of the jobs' journals. */
  scratch: string;
  log(text: string): void;
}

/** The Temporal activity in which one worker runs a job, from its latest checkpoint until it ends or is taken away. */
export class JobAttempt {
  readonly #worker: WorkerContext;
  readonly #jobRef: JobRef;
  readonly #lease: Lease;
  readonly #branch: string;
  #mask: Mask;
  /** Aborts the job's work. */
  readonly #stop = new AbortController();
  /** Aborts the deliveries to the coordinator as well. */
  readonly #lost = new AbortController();
  readonly #link: Link;

  constructor(worker: WorkerContext, jobRef: JobRef) {
    const { workflowExecution, attempt } = Context.current().info;
    const lease = { execution: workflowExecution?.runId ?? '', attempt, worker: worker.name };
    const { signal } = this.#lost;
    this.#worker = worker;
    this.#jobRef = jobRef;
    this.#lease = lease;
    this.#branch = `${ATTEMPT_BRANCHES}${jobRef.ticket}-${lease.execution}-${attempt}`;
    this.#mask = masking(findSecrets(worker.repository.project));
    this.#link = {
      call: coordinatorClient(worker.temporal, jobRef, lease, (value) => this.#mask(value)),
      push: (checkpoint) => worker.remote.push(checkpoint, leaseRef(jobRef, lease, 'checkpoint'), signal),
      signal,
      cut: (error) => {
        this.#lost.abort(error);
        this.#stop.abort(new Stopped('stopped', messageOf(error)));
      },
    };
  }

  async run(): Promise<void> {
    const activity = Context.current();
    activity.cancelled.catch((cancellation) => {
      const { cancelRequested, workerShutdown } = activity.cancellationDetails ?? {};
      this.#stop.abort(new Stopped('stopped', 'The worker was told to stop.'));
      // Any other cancellation means that another worker has the job, so nothing more is worth delivering.
      const grace = cancelRequested || workerShutdown ? LAST_DELIVERY_MS : 0;
      setTimeout(() => this.#link.cut(cancellation), grace).unref();
    });
    try {
      const ending = await withStopSignal(this.#stop.signal, () => this.#work());
      this.#log('result' in ending ? `finished: ${ending.result.outcome}` : `ended: ${ending.failure.message}`);
    } catch (error) {
      printStack(error);
      const cause = rootCause(this.#lost.signal.reason ?? error);
      this.#log(activity.cancellationSignal.aborted ? 'stopped' : `given up: ${messageOf(cause)}`);
      if (activity.cancellationDetails?.cancelRequested) throw activity.cancellationSignal.reason;
      if (cause instanceof ApplicationFailure && cause.nonRetryable) throw cause;
      // The error is made anew, so that no more than this text reaches Temporal's history.
      throw ApplicationFailure.retryable(this.#mask(`${this.#worker.name}: ${messageOf(cause)}`));
    } finally {
      this.#link.cut(new Error('The attempt is over.'));
      await this.#cleanUp().catch((error) => this.#log(`was not tidied up: ${messageOf(error)}`));
    }
  }

  async #work(): Promise<Ending> {
    const { remote, repository } = this.#worker;
    const { call } = this.#link;
    const { signal } = this.#stop;
    this.#log(this.#lease.attempt > 1 ? 'taken over' : 'taken');
    const { brief: commit } = await call('join', null, signal);
    await remote.fetch(leaseRef(this.#jobRef, this.#lease, 'brief'), signal);
    const payload = await contentOf<JobPayload>(repository, commit);
    requireCompatible(payload, repository);

    const config = applySharedSettings(repository.project.config, payload.rules);
    const here = { ...repository, project: { ...repository.project, config } };
    // The coordinator's copy list may name more files.
    const secrets = findSecrets(here.project);
    this.#mask = masking(secrets);
    const workspace = await this.#openWorkspace(here, payload, commit);
    const checkpoints = new Checkpoints(here, workspace, payload, commit, secrets);
    const remoteContext = new RemoteContext(this.#link, checkpoints);
    const journal = await this.#copyJournal(payload);
    journal.onEvent((event) => BASE.of(event) && checkpoints.restartAtHead());
    try {
      const ending: Ending = await this.#runJob(here, workspace, payload, remoteContext, journal);
      if ('result' in ending) {
        const { outcome, commit: work } = ending.result;
        ending.result.commit = await checkpoints.commitWork(outcome === 'passed' ? work : undefined);
      }
      await remoteContext.finish(signal.aborted ? undefined : ending);
      signal.throwIfAborted();
      return ending;
    } finally {
      journal.close();
    }
  }

  async #runJob(
    here: Repository,
    workspace: Workspace,
    { spec }: JobPayload,
    remoteContext: RemoteContext,
    journal: Journal,
  ) {
    const { engine, name } = this.#worker;
    const { project } = workspace;
    try {
      const agentsByRole = resolveAgents(spec.roles, project, await engine.catalog(), spec.currentModel);
      const context = remoteContext.runContext({
        project,
        journal,
        engine,
        signal: this.#stop.signal,
        ticket: spec.ticket.id,
        worker: name,
      });
      return { result: await workOn(here, spec, workspace, new Run(context, agentsByRole)) };
    } catch (error) {
      if (!isFatal(error) && !(error instanceof UsageError)) throw error;
      const failure = failureOf(error);
      if (failure.kind !== 'stopped') failure.message = `On the worker ${name}: ${failure.message}`;
      return { failure };
    }
  }

  /**
   * The code and documents are the coordinator's. The copy list, and any settings that may hold keys, are the worker's.
   */
  async #openWorkspace(here: Repository, { spec, work }: JobPayload, commit: string): Promise<Workspace> {
    const settings = (await uncommittedSettings(here)).filter((path) => !isSentToWorkers(path));
    const workspace = await Workspace.open(here, {
      path: worktreeOf(here, this.#branch),
      branch: this.#branch,
      start: work,
      bring: [...settings, ...here.project.config.fleet.copy],
      refresh: true,
      signal: this.#stop.signal,
    });
    const { root } = workspace.project;
    writeFiles(root, await documentsOf(here, commit));
    await writeTicketDocuments(workspace, spec);
    await workspace.exclude(spec.bring.filter(isSentToWorkers));
    return workspace;
  }

  async #copyJournal({ journal: events, spec }: JobPayload): Promise<Journal> {
    const [root, id] = [this.#journalRoot(), this.#jobRef.job];
    await writeAtomic(runFiles(root, id).journal, events.map((event) => `${JSON.stringify(event)}\n`).join(''));
    const journal = await Journal.open(root, id, {
      workflow: JOB.name,
      subject: spec.ticket.id,
      input: spec,
      roles: {},
    });
    journal.onEvent((event) => {
      const text = logLine(event);
      if (text) this.#log(text);
    });
    return journal;
  }

  async #cleanUp(): Promise<void> {
    const { repository, remote } = this.#worker;
    await removeWorktree(repository.checkout, worktreeOf(repository, this.#branch), this.#branch);
    await releaseTrees(repository.checkout, this.#jobRef.job);
    await rm(this.#journalRoot(), { recursive: true, force: true });
    await remote.forget(leaseRef(this.#jobRef, this.#lease, 'brief'));
  }

  #journalRoot(): string {
    return join(this.#worker.scratch, this.#branch.slice(ATTEMPT_BRANCHES.length));
  }

  #log(text: string): void {
    this.#worker.log(`${this.#jobRef.ticket} ${text}`);
  }
}

function requireCompatible({ version, prefix }: JobPayload, { checkout }: Repository): void {
  if (version !== packageVersion())
    throw new LemnosError('other-version', `The coordinator runs Lemnos ${version}. Install that on the worker.`);
  if (prefix !== checkout.prefix)
    throw new LemnosError('other-project', `The job is for ./${prefix} of the repository. Start the worker there.`);
}
