import { randomUUID } from 'node:crypto';
import { ApplicationFailure } from '@temporalio/client';
import { serial } from '../../../../base/serial.ts';
import type { PermissionRequest } from '../../../../engines/engine.ts';
import { git, revision } from '../../../../repo/git.ts';
import type { NewEvent } from '../../../../runs/events.ts';
import { readEvents } from '../../../../runs/journal.ts';
import { Key } from '../../../../runs/key.ts';
import { MOVE, REJECTION } from '../../../job/keys.ts';
import type { JobContext, JobSpec } from '../../executor.ts';
import { failureOf } from '../failures.ts';
import { isSentToWorkers, readFiles } from '../files.ts';
import { commitPayload, contentOf, documentsOf } from '../payload.ts';
import { ABANDONED, type Checkpoint, type JobPayload, type Progress } from '../protocol.ts';
import { refsOf } from '../remote.ts';
import { findSecrets, masking } from '../secrets.ts';
import { payloadFor } from '../shared-settings.ts';
import type { CoordinatorContext } from './context.ts';
import { Reservations } from './reservations.ts';

/** The ref of the latest attempt, and the commit of the latest checkpoint. Each value replaces the one before. */
const ATTEMPT = new Key<string>('attempt');
const CHECKPOINT = new Key<string>('checkpoint');

type Coordinator = Pick<CoordinatorContext, 'repository' | 'remote' | 'name' | 'dispatch'>;

interface OpenAttempt {
  ref: string;
  /** How many of its events are in the journal. */
  received: number;
  worker?: string;
  reservations: Reservations;
  over: AbortController;
}

/** The coordinator's side of one job. Its state is in the job's journal, so a restart loses nothing. */
export class JobSession {
  readonly #coordinator: Coordinator;
  readonly #spec: JobSpec;
  readonly #context: JobContext;
  readonly #closed = new AbortController();
  /** A change of attempt must not fall in the middle of a report. */
  readonly #serially = serial();
  #attempt: OpenAttempt | undefined;

  constructor(coordinator: Coordinator, spec: JobSpec, context: JobContext) {
    this.#coordinator = coordinator;
    this.#spec = spec;
    this.#context = context;
    const { state } = context.journal;
    const ref = ATTEMPT.in(state);
    if (!ref) return;
    const received = receivedAmong(this.#events());
    const { reservations } = this.#open(ref, received.length);
    for (const event of received) {
      const turn = event.type === 'turn-started' && state.turns[event.turn - 1];
      if (turn && !turn.endedAt) reservations.start(event.turn, { ...turn });
    }
  }

  advance(previous: string | undefined) {
    return this.#serially(async () => {
      if (this.#closed.signal.aborted) throw abandoned();
      await this.#endAttempt(this.#closed.signal);
      const latest = await this.latest();
      if (previous && latest?.ref === previous && latest.ending) return null;
      return { stage: this.#stage(), attempt: await this.#prepare(latest) };
    });
  }

  async admit(progress: Progress, { id, step }: { id: string; step?: string }, cancelled: AbortSignal) {
    const { reservations, over } = await this.receive(progress);
    const signal = AbortSignal.any([this.#context.signal, over.signal, cancelled]);
    return reservations.admit(id, step, signal).then(
      ({ remainingUsd }) => ({ result: { remainingUsd } }),
      (error) => (cancelled.aborted ? Promise.reject(error) : { failure: failureOf(error) }),
    );
  }

  async ask(progress: Progress, request: PermissionRequest, cancelled: AbortSignal) {
    const { over } = await this.receive(progress);
    const asked = this.#context.askPermission?.(request, AbortSignal.any([over.signal, cancelled]));
    return (await asked?.catch(() => undefined)) ?? 'reject';
  }

  /** Records what is new in a worker's report. Throws if another attempt has taken its place. */
  receive({ ref, worker, pushed, events, activity }: Progress): Promise<OpenAttempt> {
    return this.#serially(async () => {
      const attempt = this.#attempt;
      if (attempt?.ref !== ref) throw abandoned();
      this.#name(attempt, worker);
      if (pushed > attempt.received) await this.#fetchCheckpoint(attempt, this.#closed.signal);
      if (pushed > attempt.received) throw abandoned();
      this.#append(attempt, events.slice(attempt.received - pushed));
      if (activity) this.#context.onActivity?.(activity);
      return attempt;
    });
  }

  /** Why a turn that is going on must be stopped, if it must. */
  overspending(): Error | undefined {
    return this.#attempt?.reservations.isSpending ? this.#context.budget.exhausted() : undefined;
  }

  /** Takes in the last checkpoint. After this, nothing more reaches the journal. */
  close(signal: AbortSignal): Promise<void> {
    this.#closed.abort();
    return this.#serially(() => this.#endAttempt(signal).finally(() => this.#drop()));
  }

  async latest() {
    const commit = CHECKPOINT.in(this.#context.journal.state);
    return commit ? { commit, ...(await contentOf<Checkpoint>(this.#coordinator.repository, commit)) } : undefined;
  }

  async #prepare(latest: Awaited<ReturnType<JobSession['latest']>>) {
    const { repository, remote, name, dispatch } = this.#coordinator;
    const { journal, config } = this.#context;
    const spec = this.#spec;
    const work = (await revision(repository.checkout.top, `refs/heads/${spec.branch}`)) ?? latest?.work ?? spec.base;
    const content: JobPayload = { ...payloadFor(repository, config), spec, journal: this.#events(), work };
    const documents = latest
      ? await documentsOf(repository, latest.commit)
      : readFiles(repository.project.root, spec.bring.filter(isSentToWorkers), config.fleet.copy);
    const merged = [work, ...REJECTION.all(journal.state).flatMap(({ work, onto }) => [work, onto])];
    const payload = await commitPayload(repository, {
      ...masking(findSecrets(repository.project))({ content, documents }),
      commits: [spec.base, ...merged],
      previous: latest?.commit,
    });
    const ref = refsOf(name, journal.state.id) + randomUUID();
    await remote.push(payload, ref, this.#closed.signal);
    journal.append(ATTEMPT.event(ref));
    this.#open(ref, 0);
    this.#context.onWorker?.(undefined);
    return { job: journal.state.id, ticket: spec.ticket.id, ref, payload, heartbeatSeconds: dispatch.heartbeatSeconds };
  }

  #open(ref: string, received: number): OpenAttempt {
    this.#attempt = {
      ref,
      received,
      reservations: new Reservations(this.#context.budget),
      over: new AbortController(),
    };
    return this.#attempt;
  }

  async #endAttempt(signal: AbortSignal): Promise<void> {
    if (this.#attempt) await this.#fetchCheckpoint(this.#attempt, signal);
    this.#drop();
  }

  #drop(): void {
    this.#attempt?.over.abort(abandoned());
    this.#attempt?.reservations.close();
    this.#attempt = undefined;
  }

  /** The code arrives before its events are recorded, so that the journal never holds a step whose work is missing. */
  async #fetchCheckpoint(attempt: OpenAttempt, signal: AbortSignal): Promise<void> {
    const { repository, remote } = this.#coordinator;
    const { journal } = this.#context;
    const commit = await remote.fetch(attempt.ref, signal);
    if (!commit) return;
    const { ref, worker, work, events } = await contentOf<Checkpoint>(repository, commit);
    // Until a worker has pushed to it, the ref holds the payload.
    if (ref !== attempt.ref) return;
    if (commit !== CHECKPOINT.in(journal.state)) {
      this.#name(attempt, worker);
      await git(repository.checkout.top, ['update-ref', '--', `refs/heads/${this.#spec.branch}`, work]);
      journal.append(CHECKPOINT.event(commit));
    }
    this.#append(attempt, events.slice(attempt.received));
  }

  #append(attempt: OpenAttempt, events: NewEvent[]): void {
    for (const event of events) {
      this.#context.journal.append(event);
      attempt.received++;
      attempt.reservations.follow(event);
    }
  }

  #name(attempt: OpenAttempt, worker: string | undefined): void {
    if (attempt.worker !== worker) this.#context.onWorker?.(worker);
    attempt.worker = worker;
  }

  /** The name under which Temporal shows the next activity. */
  #stage(): string {
    const { state } = this.#context.journal;
    if (REJECTION.all(state).length) return 'repair';
    const { step, from = this.#spec.ticket.stage } = MOVE.all(state).at(-1) ?? {};
    return (step && 'to' in step ? step.to : from) ?? 'implementation';
  }

  #events() {
    return readEvents(this.#coordinator.repository.store.root, this.#context.journal.state.id).events;
  }
}

export function abandoned(): ApplicationFailure {
  return ApplicationFailure.nonRetryable('The coordinator no longer wants this work.', ABANDONED);
}

/** The events that the latest attempt has delivered: all since it began, except those that the coordinator added. */
function receivedAmong(events: NewEvent[]): NewEvent[] {
  return events
    .slice(events.findLastIndex((event) => ATTEMPT.of(event)) + 1)
    .filter((event) => !CHECKPOINT.of(event) && event.type !== 'resumed' && event.type !== 'finished');
}
