import { EventEmitter, once } from 'node:events';
import { existsSync } from 'node:fs';
import { LemnosError, messageOf } from '../../base/errors.ts';
import { type Release, withLock } from '../../base/lock.ts';
import { plural, progressBar } from '../../base/text.ts';
import type { JobSummary } from '../../runs/events.ts';
import { Key } from '../../runs/key.ts';
import { Stopped, stoppedOnRequest } from '../../runs/stop.ts';
import { isDone, type Ticket } from '../../tickets/ticket.ts';
import { type FleetContext, type JobEnd, JobRun, type Slot } from '../job/job-run.ts';
import { isLive, isUnfinished, type JobRecord, listJobRecords, reserveTicket } from '../job/records.ts';
import { isHold } from '../job/waiting.ts';
import { closeIfLanded } from '../merge-queue/reconcile.ts';
import { fleetFiles } from '../repository.ts';
import { inScope, pickTogether, readyTickets, type Scope } from './selection.ts';

/** How often to look for what other processes have changed. Our own jobs wake the fleet at once. */
const POLL_MS = 1000;
const ENDED_JOB = new Key<JobSummary>('job');

/** Starts jobs as their tickets become ready, within the guardrails. */
export class Scheduler {
  /** Why no more jobs will start, once that is so. */
  halt: unknown;
  /** Called when a job has ended. */
  onJobEnd: () => unknown = () => {};
  readonly #fleet: FleetContext;
  readonly #active = new Set<string>();
  /** Stopped on their own, and so not to be started again by this fleet. */
  readonly #stopped = new Set<string>();
  /** Jobs that are back from the merge queue, and wait for a slot. Each is let in by calling it. */
  readonly #returning = new Set<() => void>();
  readonly #changes = new EventEmitter();
  readonly #abort = new AbortController();
  #changed = false;
  #failuresInARow = 0;
  #started = 0;

  constructor(fleet: FleetContext) {
    this.#fleet = fleet;
  }

  /** How each ticket's latest job in this run ended, in the order they ended. */
  get jobs(): JobSummary[] {
    const ended = ENDED_JOB.all(this.#fleet.context.journal.state);
    return [...new Map(ended.map((job) => [job.ticket, job])).values()];
  }

  /** Whether a job was stopped, rather than held for a person. */
  get hasStoppedJobs(): boolean {
    return this.jobs.some(({ outcome, cause }) => outcome === 'stopped' && !isHold(cause));
  }

  /** Works until no ticket in `scope` is ready or running, or a guardrail ends it. */
  async work(scope: Scope): Promise<void> {
    const { repository, context } = this.#fleet;
    const signal = AbortSignal.any([context.signal, this.#abort.signal]);
    for (;;) {
      this.#changed = false;
      const waiting = await withLock(fleetFiles(repository.store.root).admission, () =>
        this.#admit(scope, signal),
      ).catch((error) => this.end(error));
      if (this.#active.size === 0 && !waiting && !this.#changed) return;
      if (!this.#changed) await this.#nextChange();
    }
  }

  /** Starts what can start. Says whether more could, once other processes' jobs have ended. */
  #admit(scope: Scope, signal: AbortSignal): boolean {
    const { repository, config, context } = this.#fleet;
    // Records first: a job changes its ticket before it ends, so no ticket is then older than its record.
    const everyRecord = listJobRecords(repository.store.root);
    const tickets = repository.store.all({ archived: true });
    const records = everyRecord.filter(({ project }) => project === repository.store.name);
    const ids = (which: (record: JobRecord) => boolean) =>
      new Set(records.filter(which).map(({ ticket_id }) => ticket_id));
    const live = new Set([...ids(isLive), ...this.#active]);
    const ready = readyTickets(tickets, scope, { live, unfinished: ids(isUnfinished) }).filter(
      ({ id }) => !this.#stopped.has(id),
    );
    const open = tickets.filter((ticket) => inScope(ticket, scope) && !isDone(ticket));
    this.#showProgress(open.length);

    // A repair comes before any new job, and goes ahead even when no more jobs may start.
    const free = config.fleet.concurrency - everyRecord.filter(({ state }) => state === 'RUNNING').length;
    const returning = [...this.#returning].slice(0, Math.max(0, free));
    for (const letIn of returning) letIn();

    if (existsSync(context.journal.files.stop)) this.halt ??= stoppedOnRequest();
    this.halt ??= signal.reason ?? (ready.length ? this.#guardrail() : undefined);
    if (this.halt) return false;

    const slots = Math.min(free - returning.length, config.fleet.maxJobs - this.#started);
    for (const ticket of pickTogether(
      ready,
      tickets.filter(({ id }) => live.has(id)),
      slots,
    )) {
      const release = reserveTicket(repository.store.root, repository.store.name, ticket.id);
      if (release)
        void this.#runJob(
          ticket,
          records.find(({ ticket_id }) => ticket_id === ticket.id),
          release,
          signal,
        );
    }
    return ready.length > 0 || open.some(({ depends_on }) => depends_on.some((id) => live.has(id)));
  }

  #guardrail(): Stopped | undefined {
    const { context, config } = this.#fleet;
    const { maxJobs } = config.fleet;
    if (this.#started < maxJobs) return context.budget.exhausted();
    return new Stopped('max-jobs', `The fleet has started ${plural(maxJobs, 'job')}, the limit in fleet.maxJobs.`);
  }

  async #runJob(ticket: Ticket, earlier: JobRecord | undefined, release: Release, signal: AbortSignal): Promise<void> {
    this.#active.add(ticket.id);
    try {
      if (earlier?.state === 'MERGED' && (await closeIfLanded(this.#fleet.repository, ticket, earlier))) return;
      this.#started++;
      this.#settle(await new JobRun(this.#fleet, ticket, earlier).run(signal, this.#slot));
      await this.onJobEnd();
    } catch (error) {
      // Not even the failure could be recorded, as on a full disk. The job goes on at the next start.
      this.end(error);
    } finally {
      release();
      this.#active.delete(ticket.id);
      this.#wake();
    }
  }

  readonly #slot: Slot = {
    release: () => this.#wake(),
    acquire: (occupy, signal) =>
      new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const giveUp = () => this.#returning.delete(letIn) && reject(signal.reason);
        const letIn = () => {
          occupy();
          this.#returning.delete(letIn);
          signal.removeEventListener('abort', giveUp);
          resolve();
        };
        signal.addEventListener('abort', giveUp, { once: true });
        this.#returning.add(letIn);
        this.#wake();
      }),
  };

  #settle({ summary, halt }: JobEnd): void {
    const { context, config } = this.#fleet;
    context.journal.append(ENDED_JOB.at(context.journal.state.values.size).event(summary));
    if (summary.outcome === 'passed') {
      this.#failuresInARow = 0;
    } else if (isHold(summary.cause)) {
      // The same job goes on after the answer, and counts then.
      this.#started--;
    } else if (summary.outcome !== 'stopped') {
      if (++this.#failuresInARow < config.fleet.maxFailuresInARow) return;
      this.end(
        new LemnosError(
          'failures-in-a-row',
          `${this.#failuresInARow} tickets failed in a row, the limit in fleet.maxFailuresInARow. Look for a common cause.`,
        ),
      );
    } else if (!(halt instanceof Stopped)) {
      this.end(halt);
    } else if (halt.code === 'stopped') {
      this.#stopped.add(summary.ticket);
    } else {
      // The money is gone. Jobs that need no more of it may still land.
      this.halt ??= halt;
    }
  }

  /** Stops every job, and starts no more. */
  end(cause: unknown): false {
    this.halt ??= cause;
    this.#abort.abort(new Stopped('stopped', `The fleet ended: ${messageOf(cause)}`));
    return false;
  }

  #showProgress(open: number): void {
    const { journal } = this.#fleet.context;
    const landed = this.jobs.filter(({ outcome }) => outcome === 'passed').length;
    const label = `${progressBar(landed, landed + open)} ${landed}/${landed + open} landed`;
    if (label !== journal.state.phase) journal.append({ type: 'working', label, quiet: true });
  }

  async #nextChange(): Promise<void> {
    const timer = setTimeout(() => this.#wake(), POLL_MS);
    await once(this.#changes, 'change');
    clearTimeout(timer);
  }

  #wake(): void {
    this.#changed = true;
    this.#changes.emit('change');
  }
}
