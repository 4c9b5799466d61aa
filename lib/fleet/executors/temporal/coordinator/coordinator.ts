import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { WorkflowNotFoundError } from '@temporalio/client';
import { Worker } from '@temporalio/worker';
import { messageOf, UsageError } from '../../../../base/errors.ts';
import { readText, writeAtomic } from '../../../../base/files.ts';
import { tryAcquire } from '../../../../base/lock.ts';
import { builtFile } from '../../../../base/package.ts';
import type { Project } from '../../../../base/project.ts';
import { git } from '../../../../repo/git.ts';
import type { Run } from '../../../../runs/run.ts';
import { isUnfinished, listJobRecords } from '../../../job/records.ts';
import { type FleetRepository, fleetFiles } from '../../../repository.ts';
import type { Executor, JobContext, JobResult, JobSpec, TemporalOptions } from '../../executor.ts';
import { connect, type Temporal, withHeartbeat } from '../connection.ts';
import type { Call, CoordinatorActivities } from '../protocol.ts';
import { Remote, refsOf } from '../remote.ts';
import type { CoordinatorContext } from './context.ts';
import { type JobSessions, runRemotely } from './remote-job.ts';

/** How long a restarted coordinator has to take a job up again, once that job's worker calls. */
const RESUME_MS = 10_000;
const RESUME_POLL_MS = 50;
const CLEAN_UP_MS = 15_000;
const IDENTITY = `coordinator@${hostname()}`;

/** Gives jobs to Temporal, and answers the workers that take them. */
export class Coordinator implements Executor {
  readonly #coordinator: CoordinatorContext;
  readonly #sessions: JobSessions = new Map();
  readonly #release: () => void;
  #answering: Promise<{ worker: Worker; ended: Promise<void> }> | undefined;

  /** Refuses, before any job starts, what is wrong with the remote or the connection. */
  static async open(repository: FleetRepository, options: TemporalOptions, run: Run): Promise<Coordinator> {
    const { project, checkout, store } = repository;
    const settings = project.config.fleet.temporal;
    const remote = await Remote.open(checkout, options.remote ?? settings.remote);
    const { coordinator: nameFile } = fleetFiles(store.root);
    const release = tryAcquire(`${nameFile}.lock`);
    if (!release)
      throw new UsageError('coordinator-running', 'Another fleet is on Temporal here. Wait for it, or stop it first.');

    let temporal: Temporal | undefined;
    try {
      // The name is the same at each start, so that the workers of a coordinator that was killed reach the next.
      const name = readText(nameFile) ?? `lemnos-${randomBytes(6).toString('hex')}`;
      await writeAtomic(nameFile, name);
      temporal = await connect(project, options.address, IDENTITY);
      // What all jobs share is sent once.
      await remote.push(await git(checkout.top, ['rev-parse', 'HEAD']), `${refsOf(name)}start`, run.signal);
      const note = (text: string) => run.note(text);
      return new Coordinator(
        { repository, remote, temporal, name, queue: options.queue ?? settings.queue, note },
        release,
      );
    } catch (error) {
      await temporal?.close();
      release();
      throw error;
    }
  }

  private constructor(coordinator: CoordinatorContext, release: () => void) {
    this.#coordinator = coordinator;
    this.#release = release;
  }

  async run(spec: JobSpec, context: JobContext): Promise<JobResult> {
    // Answering starts no sooner, because a call about a job that has not been resumed yet is refused.
    this.#answering ??= this.#startAnswering();
    return runRemotely(this.#coordinator, this.#sessions, spec, context, (await this.#answering).ended);
  }

  async close(): Promise<void> {
    const { temporal, note } = this.#coordinator;
    try {
      await this.#cleanUp().catch((error) => note(`Not all was tidied up after the workers: ${messageOf(error)}`));
      const answering = await this.#answering?.catch(() => undefined);
      if (answering?.worker.getState() === 'RUNNING') answering.worker.shutdown();
      await answering?.ended.catch(() => {});
      await temporal.close();
    } finally {
      this.#release();
    }
  }

  async #startAnswering() {
    const { temporal, name } = this.#coordinator;
    const activities: CoordinatorActivities = { answer: (call) => withHeartbeat(() => this.#answer(call)) };
    const worker = await Worker.create({
      ...temporal.workerOptions,
      taskQueue: name,
      workflowsPath: builtFile('temporal-workflows.js'),
      activities,
      // Calls that wait, for the budget or a person, must not keep out the reports that would end their wait.
      maxConcurrentActivityTaskExecutions: 10_000,
      // A short timeout keeps a restarted coordinator from waiting for the process that it replaces.
      stickyQueueScheduleToStartTimeout: '1 second',
    });
    return { worker, ended: worker.run() };
  }

  async #answer(call: Call): Promise<object | null> {
    const deadline = Date.now() + RESUME_MS;
    while (!this.#sessions.has(call.jobRef.job) && Date.now() < deadline) await sleep(RESUME_POLL_MS);
    return this.#sessions.get(call.jobRef.job)?.answer(call) ?? null;
  }

  /** Ends what a killed coordinator left running and this one did not take up, and deletes the refs that are spent. */
  async #cleanUp(): Promise<void> {
    const { repository, remote, temporal, name } = this.#coordinator;
    const signal = AbortSignal.timeout(CLEAN_UP_MS);
    const unfinished = listJobRecords(repository.store.root).filter(isUnfinished);
    await remote.forget(
      refsOf(name),
      unfinished.map(({ run_id }) => refsOf(name, run_id)),
    );
    const leftOver = unfinished.flatMap(({ run_id }) => (this.#sessions.has(run_id) ? [] : run_id));
    await Promise.all([remote.clear(refsOf(name), signal), endJobs(temporal, leftOver, signal)]);
  }
}

export async function endJobsAt(project: Project, address: string, jobs: string[]): Promise<string[]> {
  const temporal = await connect(project, address, IDENTITY);
  return endJobs(temporal, jobs, AbortSignal.timeout(CLEAN_UP_MS)).finally(temporal.close);
}

/** Terminates the jobs' workflows, and returns the jobs that were still running. */
async function endJobs({ request }: Temporal, jobs: string[], signal: AbortSignal): Promise<string[]> {
  const end = (job: string) =>
    request(signal, (workflows) => workflows.getHandle(job).terminate('Its fleet has ended.')).then(
      () => [job],
      (error) => (error instanceof WorkflowNotFoundError ? [] : Promise.reject(error)),
    );
  return (await Promise.all(jobs.map(end))).flat();
}
