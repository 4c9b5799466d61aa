import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { activityInfo, cancellationSignal } from '@temporalio/activity';
import { WorkflowNotFoundError } from '@temporalio/client';
import { printStack } from '../../../../base/debug.ts';
import { messageOf, UsageError } from '../../../../base/errors.ts';
import { readText, writeAtomic } from '../../../../base/files.ts';
import { tryAcquire } from '../../../../base/lock.ts';
import { builtFile } from '../../../../base/package.ts';
import type { Project } from '../../../../base/project.ts';
import type { Run } from '../../../../runs/run.ts';
import { isUnfinished, listJobRecords } from '../../../job/records.ts';
import type { Checker } from '../../../merge-queue/checker.ts';
import { type FleetRepository, fleetFiles } from '../../../repository.ts';
import { Remote, refsOf } from '../../../transport/remote.ts';
import type { Executor, TemporalOptions } from '../../executor.ts';
import { type Temporal, withHeartbeat, withTemporal } from '../connection.ts';
import { otherVersion } from '../failures.ts';
import type { CoordinatorActivities } from '../protocol.ts';
import type { Coordinator } from './assign.ts';
import { abandoned } from './attempt.ts';
import type { JobSession } from './job-session.ts';
import { remoteChecker } from './remote-checker.ts';
import { type JobSessions, runRemotely, workflowIdOf } from './remote-job.ts';

/** How long a restarted coordinator has to take a job up again, once it has begun to run jobs. */
const RESUME_MS = 10_000;
const RESUME_POLL_MS = 50;
const CLEAN_UP_MS = 15_000;
const IDENTITY = `coordinator@${hostname()}`;

const newName = () => `lemnos-${randomBytes(6).toString('hex')}`;

/** Lends `use` an executor that gives a fleet's jobs and checks to Temporal. */
export async function withRemoteExecutor<T>(
  repository: FleetRepository,
  options: TemporalOptions,
  run: Run,
  use: (executor: Executor) => Promise<T>,
): Promise<T> {
  const { coordinator: nameFile } = fleetFiles(repository.store.root);
  const release = tryAcquire(`${nameFile}.lock`);
  if (!release)
    throw new UsageError('coordinator-running', 'Another fleet is on Temporal here. Wait for it, or stop it first.');
  // The name is the same at each start, so that the workflows of a coordinator that was killed go on in the next.
  const name = readText(nameFile) ?? newName();
  return coordinating(repository, options, name, async (coordinator) => {
    const { temporal, dispatch } = coordinator;
    const sessions: JobSessions = new Map();
    await writeAtomic(nameFile, name);
    for (const worker of await temporal.otherVersionsOn(dispatch.queue))
      run.context.journal.append({ type: 'log', text: `warning: ${otherVersion(worker)}` });
    // This version cannot go on with the first release's workflows, but it can with their checkpoints.
    await endJobs(temporal, unfinishedJobs(repository), run.signal, (job) => job);
    await serveWorkflows(coordinator, activitiesFor(sessions));
    return use({
      checker: remoteChecker(coordinator, run.state.id),
      run: (spec, context) => runRemotely(coordinator, sessions, spec, context),
    }).finally(() =>
      cleanUp(coordinator, unfinishedJobs(repository)).catch((error) =>
        run.note(`Not all was tidied up after the workers: ${messageOf(error)}`),
      ),
    );
  }).finally(release);
}

/** Lends one command the workers' checks. It has a name of its own, so that it can run beside a fleet. */
export function withRemoteChecker<T>(
  repository: FleetRepository,
  options: TemporalOptions,
  use: (checker: Checker) => Promise<T>,
): Promise<T> {
  return coordinating(repository, options, newName(), async (coordinator) => {
    coordinator.dispatch.waitSeconds = coordinator.dispatch.heartbeatSeconds;
    await serveWorkflows(coordinator);
    return use(remoteChecker(coordinator, coordinator.name)).finally(() => cleanUp(coordinator, []).catch(printStack));
  });
}

async function coordinating<T>(
  repository: FleetRepository,
  options: TemporalOptions,
  name: string,
  use: (coordinator: Coordinator) => Promise<T>,
): Promise<T> {
  const settings = repository.project.config.fleet.temporal;
  const remote = await Remote.open(repository, options.remote ?? settings.remote);
  const dispatch = { queue: options.queue ?? settings.queue, heartbeatSeconds: settings.heartbeatSeconds };
  return withTemporal(repository.project, options.address, IDENTITY, (temporal) =>
    use({ repository, remote, temporal, name, dispatch }),
  );
}

function serveWorkflows({ temporal, name }: Coordinator, activities?: CoordinatorActivities): Promise<void> {
  return temporal.serve({
    taskQueue: name,
    workflowsPath: builtFile('temporal-workflows.js'),
    activities,
    // Calls that wait, for the budget or a person, must not keep out the others.
    maxConcurrentActivityTaskExecutions: 10_000,
    // A short timeout keeps a restarted coordinator from waiting for the process that it replaces.
    stickyQueueScheduleToStartTimeout: '1 second',
  });
}

function activitiesFor(sessions: JobSessions): CoordinatorActivities {
  const within = <Result>(use: (session: JobSession) => Promise<Result>) =>
    withHeartbeat(async () => {
      const id = activityInfo().workflowExecution?.workflowId ?? '';
      // After a restart, the workflows go on before the scheduler has taken their jobs up.
      for (let waited = 0; !sessions.has(id) && waited < RESUME_MS; waited += sessions.size && RESUME_POLL_MS)
        await sleep(RESUME_POLL_MS, undefined, { signal: cancellationSignal() });
      const session = sessions.get(id);
      if (!session) throw abandoned();
      return use(session);
    });
  return {
    advance: (previous) => within((job) => job.advance(previous)),
    admit: (progress, { step }) =>
      within(async (job) => (await job.receive(progress)).admit(activityInfo().activityId, step, cancellationSignal())),
    ask: (progress, request) => within(async (job) => (await job.receive(progress)).ask(request, cancellationSignal())),
  };
}

/** Ends what a killed coordinator left running and this one did not take up, and deletes the refs that are spent. */
async function cleanUp({ remote, temporal, name }: Coordinator, unfinished: string[]): Promise<void> {
  const signal = AbortSignal.timeout(CLEAN_UP_MS);
  const kept = unfinished.map((job) => refsOf(name, job));
  await remote.forget(refsOf(name), kept);
  await Promise.all([remote.clear(refsOf(name), signal), endJobs(temporal, unfinished, signal)]);
}

export function endJobsAt(project: Project, address: string, jobs: string[]): Promise<string[]> {
  return withTemporal(project, address, IDENTITY, (temporal) =>
    endJobs(temporal, jobs, AbortSignal.timeout(CLEAN_UP_MS)),
  );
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
