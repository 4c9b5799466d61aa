import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { Context } from '@temporalio/activity';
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
import type { Executor, TemporalOptions } from '../../executor.ts';
import { connect, type Temporal, withHeartbeat } from '../connection.ts';
import { otherVersion } from '../failures.ts';
import type { CoordinatorActivities, JobRef } from '../protocol.ts';
import { Remote, refsOf } from '../remote.ts';
import type { CoordinatorContext } from './context.ts';
import { abandoned, type JobSession } from './job-session.ts';
import { remoteChecker } from './remote-checker.ts';
import { type JobSessions, runRemotely, workflowIdOf } from './remote-job.ts';

/** How long a restarted coordinator has to take a job up again, once it has begun to run jobs. */
const RESUME_MS = 10_000;
const RESUME_POLL_MS = 50;
const CLEAN_UP_MS = 15_000;
const NAME = `coordinator@${hostname()}`;

/** Gives jobs and checks to Temporal. Refuses, before any job starts, what is wrong with the remote or the connection. */
export async function openCoordinator(
  repository: FleetRepository,
  options: TemporalOptions,
  run: Run,
): Promise<Executor> {
  const { project, checkout, store } = repository;
  const settings = project.config.fleet.temporal;
  const remote = await Remote.open(checkout, options.remote ?? settings.remote);
  const { coordinator: nameFile } = fleetFiles(store.root);
  const release = tryAcquire(`${nameFile}.lock`);
  if (!release)
    throw new UsageError('coordinator-running', 'Another fleet is on Temporal here. Wait for it, or stop it first.');

  let temporal: Temporal | undefined;
  try {
    // The name is the same at each start, so that the workflows of a coordinator that was killed go on in the next.
    const name = readText(nameFile) ?? `lemnos-${randomBytes(6).toString('hex')}`;
    await writeAtomic(nameFile, name);
    temporal = await connect(project, options.address, NAME);
    const dispatch = { queue: options.queue ?? settings.queue, heartbeatSeconds: settings.heartbeatSeconds };
    for (const worker of await temporal.otherVersionsOn(dispatch.queue))
      run.context.journal.append({ type: 'log', text: `warning: ${otherVersion(worker)}` });
    // This version cannot go on with the first release's workflows, but it can with their checkpoints.
    await endJobs(temporal, unfinishedJobs(repository), run.signal, (job) => job);
    // What all jobs share is sent once.
    await remote.push(await git(checkout.top, ['rev-parse', 'HEAD']), `${refsOf(name)}start`, run.signal);
    return await serve({ repository, remote, temporal, name, dispatch }, run, release);
  } catch (error) {
    await temporal?.close();
    release();
    throw error;
  }
}

async function serve(shared: Omit<CoordinatorContext, 'serving'>, run: Run, release: () => void): Promise<Executor> {
  const { temporal, name } = shared;
  const sessions: JobSessions = new Map();
  const worker = await Worker.create({
    ...temporal.workerOptions,
    taskQueue: name,
    workflowsPath: builtFile('temporal-workflows.js'),
    activities: activitiesFor(sessions),
    // Calls that wait, for the budget or a person, must not keep out the others.
    maxConcurrentActivityTaskExecutions: 10_000,
    // A short timeout keeps a restarted coordinator from waiting for the process that it replaces.
    stickyQueueScheduleToStartTimeout: '1 second',
  });
  const coordinator = { ...shared, serving: worker.run() };
  coordinator.serving.catch(() => {});
  return {
    checker: remoteChecker(coordinator, run.state.id),
    run: (spec, context) => runRemotely(coordinator, sessions, spec, context),
    async close() {
      try {
        await cleanUp(coordinator).catch((error) =>
          run.note(`Not all was tidied up after the workers: ${messageOf(error)}`),
        );
        if (worker.getState() === 'RUNNING') worker.shutdown();
        await coordinator.serving.catch(() => {});
        await temporal.close();
      } finally {
        release();
      }
    },
  };
}

function activitiesFor(sessions: JobSessions): CoordinatorActivities {
  const within = <Result>(jobRef: JobRef, use: (session: JobSession, cancelled: AbortSignal) => Promise<Result>) =>
    withHeartbeat(jobRef, async () => {
      const { cancellationSignal: signal } = Context.current();
      // After a restart, the workflows go on before the scheduler has taken their jobs up.
      for (let waited = 0; !sessions.has(jobRef.job) && waited < RESUME_MS; waited += sessions.size && RESUME_POLL_MS)
        await sleep(RESUME_POLL_MS, undefined, { signal });
      const session = sessions.get(jobRef.job);
      if (!session) throw abandoned();
      return use(session, signal);
    });
  return {
    advance: (jobRef, previous) => within(jobRef, (session) => session.advance(previous)),
    admit: (jobRef, ...args) => within(jobRef, (session, cancelled) => session.admit(...args, cancelled)),
    ask: (jobRef, ...args) => within(jobRef, (session, cancelled) => session.ask(...args, cancelled)),
  };
}

/** Ends what a killed coordinator left running and this one did not take up, and deletes the refs that are spent. */
async function cleanUp({ repository, remote, temporal, name }: CoordinatorContext): Promise<void> {
  const signal = AbortSignal.timeout(CLEAN_UP_MS);
  const unfinished = unfinishedJobs(repository);
  await remote.forget(
    refsOf(name),
    unfinished.map((job) => refsOf(name, job)),
  );
  await Promise.all([remote.clear(refsOf(name), signal), endJobs(temporal, unfinished, signal)]);
}

export async function endJobsAt(project: Project, address: string, jobs: string[]): Promise<string[]> {
  const temporal = await connect(project, address, NAME);
  return endJobs(temporal, jobs, AbortSignal.timeout(CLEAN_UP_MS)).finally(temporal.close);
}

/** Terminates the jobs' workflows, and returns the jobs that were still running. */
async function endJobs({ request }: Temporal, jobs: string[], signal: AbortSignal, idOf = workflowIdOf) {
  const end = (job: string) =>
    request(signal, (workflows) => workflows.getHandle(idOf(job)).terminate('Its fleet has ended.')).then(
      () => [job],
      (error) => (error instanceof WorkflowNotFoundError ? [] : Promise.reject(error)),
    );
  return (await Promise.all(jobs.map(end))).flat();
}

function unfinishedJobs({ store }: FleetRepository): string[] {
  return listJobRecords(store.root).flatMap((job) => (isUnfinished(job) ? job.run_id : []));
}
