import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { Context } from '@temporalio/activity';
import { ApplicationFailure } from '@temporalio/client';
import { LemnosError, messageOf, UsageError } from '../../../../base/errors.ts';
import { writeAtomic } from '../../../../base/files.ts';
import { packageVersion } from '../../../../base/package.ts';
import { castCrew } from '../../../../engines/agent-resolver.ts';
import type { Engine } from '../../../../engines/engine.ts';
import { OWN_BRANCHES } from '../../../../repo/git.ts';
import { removeWorktree } from '../../../../repo/worktrees.ts';
import { logLine } from '../../../../runs/describe.ts';
import { Journal, runFiles } from '../../../../runs/journal.ts';
import { Run } from '../../../../runs/run.ts';
import { Stopped } from '../../../../runs/stop.ts';
import { uncommittedSettings } from '../../../job/uncommitted.ts';
import { Workspace } from '../../../job/workspace.ts';
import { type Repository, worktreeOf } from '../../../repository.ts';
import { settleIn, stopsEveryJob, workOn } from '../../local/executor.ts';
import type { Temporal } from '../connection.ts';
import { failureOf, rootCause } from '../failures.ts';
import { travels, writeFiles } from '../files.ts';
import { contentOf, documentsOf } from '../payload.ts';
import type { Brief, Ending, Lease, Posting } from '../protocol.ts';
import { leaseRef, type Remote } from '../remote.ts';
import { underRules } from '../rules.ts';
import { findSecrets, type Mask, masking } from '../secrets.ts';
import { Checkpoints } from './checkpoints.ts';
import { openLine } from './coordinator-client.ts';
import { type Link, RemoteBench } from './remote-context.ts';

/** A worker's branches, one for each job in hand. */
export const SHIFT_BRANCHES = `${OWN_BRANCHES}shift/`;

/** How long a job that is told to stop may take to deliver what it has. */
const LAST_DELIVERY_MS = 10_000;

/** What the jobs on one worker share. */
export interface Workshop {
  name: string;
  repository: Repository;
  remote: Remote;
  temporal: Temporal;
  engine: Engine;
  /** Holds the copies of the jobs' journals. */
  scratch: string;
  log(text: string): void;
}

/** One worker's time on one job: from its latest checkpoint, until it ends or is taken away. A Temporal activity. */
export class Shift {
  readonly #shop: Workshop;
  readonly #posting: Posting;
  readonly #lease: Lease;
  readonly #branch: string;
  #mask: Mask;
  /** Ends the work. */
  readonly #stop = new AbortController();
  /** Ends the deliveries too. */
  readonly #lost = new AbortController();
  readonly #link: Link;

  constructor(shop: Workshop, posting: Posting) {
    const { workflowExecution, attempt } = Context.current().info;
    const lease = { execution: workflowExecution?.runId ?? '', attempt, worker: shop.name };
    const { signal } = this.#lost;
    this.#shop = shop;
    this.#posting = posting;
    this.#lease = lease;
    this.#branch = `${SHIFT_BRANCHES}${posting.ticket}-${lease.execution}-${attempt}`;
    this.#mask = masking(findSecrets(shop.repository.project));
    this.#link = {
      line: openLine(shop.temporal, posting, lease, (value) => this.#mask(value)),
      push: (checkpoint) => shop.remote.push(checkpoint, leaseRef(posting, lease, 'checkpoint'), signal),
      signal,
      cut: (error) => {
        this.#lost.abort(error);
        this.#stop.abort(new Stopped('stopped', messageOf(error)));
      },
    };
  }

  async run(): Promise<void> {
    const context = Context.current();
    context.cancelled.catch((cancellation) => {
      const { cancelRequested, workerShutdown } = context.cancellationDetails ?? {};
      this.#stop.abort(new Stopped('stopped', 'The worker was told to stop.'));
      // Otherwise Temporal has given the job to another, and what is here counts for nothing.
      const grace = cancelRequested || workerShutdown ? LAST_DELIVERY_MS : 0;
      setTimeout(() => this.#link.cut(cancellation), grace).unref();
    });
    try {
      const ending = await this.#work();
      this.#log('result' in ending ? `handed in: ${ending.result.outcome}` : `ended: ${ending.failure.message}`);
    } catch (error) {
      const cause = rootCause(this.#lost.signal.reason ?? error);
      this.#log(context.cancellationSignal.aborted ? 'stopped' : `given up: ${messageOf(cause)}`);
      if (context.cancellationDetails?.cancelRequested) throw context.cancellationSignal.reason;
      if (cause instanceof ApplicationFailure && cause.nonRetryable) throw cause;
      // Made anew, so that no more than this text reaches Temporal's history.
      throw ApplicationFailure.retryable(this.#mask(`${this.#shop.name}: ${messageOf(cause)}`));
    } finally {
      this.#link.cut(new Error('The shift is over.'));
      await this.#tidy().catch((error) => this.#log(`was not tidied up: ${messageOf(error)}`));
    }
  }

  async #work(): Promise<Ending> {
    const { remote, repository } = this.#shop;
    const { line } = this.#link;
    const { signal } = this.#stop;
    this.#log(this.#lease.attempt > 1 ? 'taken over' : 'taken');
    const { brief: parcel } = await line('join', null, signal);
    await remote.fetch(leaseRef(this.#posting, this.#lease, 'brief'), signal);
    const brief = await contentOf<Brief>(repository, parcel);
    requireFit(brief, repository);

    const config = underRules(repository.project.config, brief.rules);
    const here = { ...repository, project: { ...repository.project, config } };
    // The coordinator's copy list may name more files.
    const secrets = findSecrets(here.project);
    this.#mask = masking(secrets);
    const workspace = await this.#openWorkspace(here, brief, parcel);
    const checkpoints = new Checkpoints(here, workspace, brief.spec, parcel, secrets);
    const bench = new RemoteBench(this.#link, checkpoints);
    const journal = await this.#copyJournal(brief);
    try {
      const ending: Ending = await this.#walk(here, workspace, brief, bench, journal);
      if ('result' in ending) ending.result.commit = await checkpoints.noteWork();
      await bench.finish(signal.aborted ? undefined : ending);
      signal.throwIfAborted();
      return ending;
    } finally {
      journal.close();
    }
  }

  async #walk(here: Repository, workspace: Workspace, { spec }: Brief, bench: RemoteBench, journal: Journal) {
    const { engine, name } = this.#shop;
    const { project } = workspace;
    try {
      const crew = castCrew(spec.roles, project, await engine.catalog(), spec.currentModel);
      const workbench = bench.equip({ project, journal, engine, signal: this.#stop.signal, ticket: spec.ticket.id });
      return { result: await workOn(here, spec, workspace, new Run(workbench, crew)) };
    } catch (error) {
      if (!stopsEveryJob(error) && !(error instanceof UsageError)) throw error;
      const failure = failureOf(error);
      if (failure.kind !== 'stopped') failure.message = `On the worker ${name}: ${failure.message}`;
      return { failure };
    }
  }

  /** The code and documents are the coordinator's. The copy list, and any settings that may hold keys, are the worker's. */
  async #openWorkspace(here: Repository, { spec, work }: Brief, parcel: string): Promise<Workspace> {
    const settings = (await uncommittedSettings(here)).filter((path) => !travels(path));
    const workspace = await Workspace.open(here, {
      path: worktreeOf(here, this.#branch),
      branch: this.#branch,
      start: work,
      bring: [...settings, ...here.project.config.fleet.copy],
      refresh: true,
      signal: this.#stop.signal,
    });
    const { root } = workspace.project;
    writeFiles(root, await documentsOf(here, parcel));
    await settleIn(workspace, spec);
    workspace.disown(spec.bring.filter(travels));
    return workspace;
  }

  async #copyJournal({ journal: events, spec }: Brief): Promise<Journal> {
    const [root, id] = [this.#journalRoot(), this.#posting.job];
    await writeAtomic(runFiles(root, id).journal, events.map((event) => `${JSON.stringify(event)}\n`).join(''));
    const journal = await Journal.open(root, id, { workflow: 'job', subject: spec.ticket.id, input: spec, roles: {} });
    journal.onEvent((event) => {
      const text = logLine(event);
      if (text) this.#log(text);
    });
    return journal;
  }

  async #tidy(): Promise<void> {
    const { repository, remote } = this.#shop;
    await removeWorktree(repository.checkout, worktreeOf(repository, this.#branch), this.#branch);
    await rm(this.#journalRoot(), { recursive: true, force: true });
    await remote.forget(leaseRef(this.#posting, this.#lease, 'brief'));
  }

  #journalRoot(): string {
    return join(this.#shop.scratch, this.#branch.slice(SHIFT_BRANCHES.length));
  }

  #log(text: string): void {
    this.#shop.log(`${this.#posting.ticket} ${text}`);
  }
}

function requireFit({ version, prefix }: Brief, { checkout }: Repository): void {
  if (version !== packageVersion())
    throw new LemnosError('other-version', `The coordinator runs Lemnos ${version}. Install that on the worker.`);
  if (prefix !== checkout.prefix)
    throw new LemnosError('other-project', `The job is for ./${prefix} of the repository. Start the worker there.`);
}
