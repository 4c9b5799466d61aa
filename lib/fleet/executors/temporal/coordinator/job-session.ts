import { LemnosError } from '../../../../base/errors.ts';
import { packageVersion } from '../../../../base/package.ts';
import { serial } from '../../../../base/serial.ts';
import { git, revision } from '../../../../repo/git.ts';
import type { NewEvent } from '../../../../runs/events.ts';
import { readEvents } from '../../../../runs/journal.ts';
import { Key } from '../../../../runs/key.ts';
import { REJECTION } from '../../../job/keys.ts';
import type { JobContext, JobSpec } from '../../executor.ts';
import { isSentToWorkers, readFiles } from '../files.ts';
import { commitPayload, contentOf, documentsOf } from '../payload.ts';
import type { Call, Calls, Checkpoint, Ending, JobPayload, JobRef, Lease, Report } from '../protocol.ts';
import { leaseRef } from '../remote.ts';
import { findSecrets, masking } from '../secrets.ts';
import { sharedSettingsOf } from '../shared-settings.ts';
import type { CoordinatorContext } from './context.ts';
import { RemoteBudget } from './remote-budget.ts';

/** The keys under which a session keeps its state in the job's journal. Each value replaces the one before. */
const LEASE = new Key<Lease>('lease');
const CHECKPOINT = new Key<string>('checkpoint');

interface RemoteJob {
  jobRef: JobRef;
  execution: string;
  spec: JobSpec;
  context: JobContext;
}

/** Answers the calls of one job's workers. Its state is in the job's journal, so a restart loses nothing. */
export class JobSession {
  readonly #coordinator: CoordinatorContext;
  readonly #job: RemoteJob;
  readonly #closed = new AbortController();
  #holder: { lease: Lease; budget: RemoteBudget; received: number } | undefined;
  /** Runs calls one at a time, because a change of worker must not fall in the middle of a report. */
  readonly #serially = serial();

  constructor(coordinator: CoordinatorContext, job: RemoteJob) {
    this.#coordinator = coordinator;
    this.#job = job;
    const lease = LEASE.in(job.context.journal.state);
    if (lease?.execution === job.execution) {
      const budget = new RemoteBudget(job.context);
      const received = receivedAmong(this.#events());
      for (const event of received) if (event.type === 'turn-started') budget.adopt(event.turn);
      this.#holder = { lease, budget, received: received.length };
    }
    job.context.onWorker?.(this.#holder?.lease.worker);
  }

  async answer({ lease, method, argument }: Call): Promise<object | null> {
    if (method === 'join') return this.#serially(() => this.#join(lease));
    if (method === 'report') return this.#serially(() => this.#report(lease, argument as Report));
    const budget: Omit<Calls, 'join' | 'report'> | undefined = this.#held(lease)?.budget;
    return budget?.[method](argument as never) ?? null;
  }

  /** Ends the session, after which nothing more reaches the journal. */
  async close(): Promise<void> {
    this.#closed.abort();
    await this.#serially(async () => this.#holder?.budget.close());
  }

  async ending(): Promise<Ending> {
    const ending = (await this.#latest())?.ending;
    if (!ending) throw new LemnosError('no-result', 'Temporal says that the job has ended, but no result has come.');
    return ending;
  }

  async #join(lease: Lease): Promise<{ brief: string } | null> {
    const { repository, remote } = this.#coordinator;
    const { jobRef, execution, spec, context } = this.#job;
    if (this.#closed.signal.aborted || lease.execution !== execution) return null;
    if (lease.attempt > (this.#holder?.lease.attempt ?? 0)) {
      this.#holder?.budget.close();
      context.journal.append(LEASE.event(lease));
      this.#holder = { lease, budget: new RemoteBudget(context), received: 0 };
      context.onWorker?.(lease.worker);
    }
    if (!this.#held(lease)) return null;

    const latest = await this.#latest();
    const work = (await revision(repository.checkout.top, `refs/heads/${spec.branch}`)) ?? latest?.work ?? spec.base;
    const content: JobPayload = {
      version: packageVersion(),
      prefix: repository.checkout.prefix,
      spec,
      rules: sharedSettingsOf(context.config),
      journal: this.#events(),
      work,
    };
    const documents = latest
      ? await documentsOf(repository, latest.payloadCommit)
      : readFiles(repository.project.root, spec.bring.filter(isSentToWorkers), context.config.fleet.copy);
    const rejections = REJECTION.all(context.journal.state);
    const mask = masking(findSecrets(repository.project));
    const commit = await commitPayload(repository, {
      ...mask({ content, documents }),
      commits: [
        spec.base,
        latest?.payloadCommit ?? work,
        work,
        ...rejections.flatMap(({ work, onto }) => [work, onto]),
      ],
    });
    await remote.push(commit, leaseRef(jobRef, lease, 'brief'), this.#closed.signal);
    return { brief: commit };
  }

  async #report(lease: Lease, { offset, checkpoint, events = [], activity }: Report): Promise<object | null> {
    const { journal, onActivity } = this.#job.context;
    const holder = this.#held(lease);
    // After a power cut the journal may lack events that it had acknowledged. The job then starts again from what it has.
    if (!holder || offset > holder.received) return null;
    const reported = checkpoint ? await this.#receive(lease, checkpoint) : events;
    for (const event of reported.slice(holder.received - offset)) {
      journal.append(event);
      holder.received++;
      holder.budget.follow(event);
    }
    if (activity) onActivity?.(activity);
    return { exhausted: holder.budget.exhausted() };
  }

  /**
   * Fetches a checkpoint's files before its events are recorded, so that the journal never holds a step whose work is
   * missing.
   */
  async #receive(lease: Lease, payloadCommit: string): Promise<NewEvent[]> {
    const { repository, remote } = this.#coordinator;
    const { jobRef, spec, context } = this.#job;
    await remote.fetch(leaseRef(jobRef, lease, 'checkpoint'), this.#closed.signal);
    const { work, events } = await contentOf<Checkpoint>(repository, payloadCommit);
    await git(repository.checkout.top, ['update-ref', '--', `refs/heads/${spec.branch}`, work]);
    context.journal.append(CHECKPOINT.event(payloadCommit));
    return events;
  }

  async #latest() {
    const payloadCommit = CHECKPOINT.in(this.#job.context.journal.state);
    return payloadCommit === undefined
      ? undefined
      : { payloadCommit, ...(await contentOf<Checkpoint>(this.#coordinator.repository, payloadCommit)) };
  }

  #held({ execution, attempt }: Lease) {
    const holder = this.#closed.signal.aborted ? undefined : this.#holder;
    return holder?.lease.execution === execution && holder.lease.attempt === attempt ? holder : undefined;
  }

  #events() {
    return readEvents(this.#coordinator.repository.store.root, this.#job.jobRef.job).events;
  }
}

/** The events that the latest worker has delivered: all since it joined, except those that the coordinator added. */
function receivedAmong(events: NewEvent[]): NewEvent[] {
  return events
    .slice(events.findLastIndex((event) => LEASE.of(event)) + 1)
    .filter((event) => !CHECKPOINT.of(event) && event.type !== 'resumed' && event.type !== 'finished');
}
