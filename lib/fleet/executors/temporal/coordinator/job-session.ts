import { randomUUID } from 'node:crypto';
import { serial } from '../../../../base/serial.ts';
import { git, revision } from '../../../../repo/git.ts';
import type { NewEvent } from '../../../../runs/events.ts';
import { readEvents } from '../../../../runs/journal.ts';
import { Key } from '../../../../runs/key.ts';
import { REJECTION } from '../../../job/keys.ts';
import { stageAfter } from '../../../job/ticket-sync.ts';
import { documentsIn, type Files } from '../../../transport/files.ts';
import { type Checkpoint, type JobPayload, sendWork } from '../../../transport/payloads.ts';
import { refsOf } from '../../../transport/remote.ts';
import type { JobContext, JobSpec } from '../../executor.ts';
import type { Progress } from '../protocol.ts';
import type { Coordinator } from './assign.ts';
import { Attempt, abandoned } from './attempt.ts';

/** The ref of the latest attempt, and the commit of the latest checkpoint. Each value replaces the one before. */
const ATTEMPT = new Key<string>('attempt');
const CHECKPOINT = new Key<string>('checkpoint');

/** The coordinator's side of one job. Its state is in the job's journal, so a restart loses nothing. */
export class JobSession {
  readonly #coordinator: Coordinator;
  readonly #spec: JobSpec;
  readonly #context: JobContext;
  readonly #closed = new AbortController();
  /** A change of attempt must not fall in the middle of a report. */
  readonly #serially = serial();
  #attempt: Attempt | undefined;

  constructor(coordinator: Coordinator, spec: JobSpec, context: JobContext) {
    this.#coordinator = coordinator;
    this.#spec = spec;
    this.#context = context;
    const ref = ATTEMPT.in(context.journal.state);
    if (ref) this.#attempt = new Attempt(ref, context, receivedAmong(this.#events()));
  }

  advance(previous: string | undefined) {
    return this.#serially(async () => {
      const { journal, onWorker } = this.#context;
      if (this.#closed.signal.aborted) throw abandoned();
      await this.#fetchCheckpoint(this.#closed.signal);
      this.#endAttempt();
      const latest = await this.latest();
      if (previous && latest?.ref === previous && latest.ending) return null;

      const ref = refsOf(this.#coordinator.name, journal.state.id) + randomUUID();
      const payload = await this.#send(ref, latest);
      journal.append(ATTEMPT.event(ref));
      this.#attempt = new Attempt(ref, this.#context);
      onWorker?.(undefined);
      const stage = REJECTION.all(journal.state).length ? 'repair' : stageAfter(this.#spec, journal.state);
      return { stage: stage ?? 'implementation', assignment: { ref, payload, label: this.#spec.ticket.id } };
    });
  }

  /** Records what is new in a worker's report, and returns its attempt. Throws if another has taken its place. */
  receive({ ref, worker, pushed, events, activity }: Progress): Promise<Attempt> {
    return this.#serially(async () => {
      const attempt = this.#attempt;
      if (attempt?.ref !== ref) throw abandoned();
      if (pushed > attempt.received) await this.#fetchCheckpoint(this.#closed.signal);
      if (pushed > attempt.received) throw abandoned();
      attempt.record(worker, events, pushed);
      if (activity) this.#context.onActivity?.(activity);
      return attempt;
    });
  }

  /** Why a turn that is going on must be stopped, if it must. */
  overspending(): Error | undefined {
    return this.#attempt?.isSpending ? this.#context.budget.exhausted() : undefined;
  }

  /** Takes in the last checkpoint. After this, nothing more reaches the journal. */
  close(signal: AbortSignal): Promise<void> {
    this.#closed.abort();
    return this.#serially(() => this.#fetchCheckpoint(signal).finally(() => this.#endAttempt()));
  }

  async latest() {
    const commit = CHECKPOINT.in(this.#context.journal.state);
    return commit ? { commit, ...(await this.#coordinator.remote.read<Checkpoint>(commit)) } : undefined;
  }

  async #send(ref: string, latest: { commit: string; work: string } | undefined): Promise<string> {
    const { repository, remote } = this.#coordinator;
    const { journal, config } = this.#context;
    const spec = this.#spec;
    const work = (await revision(repository.checkout.top, `refs/heads/${spec.branch}`)) ?? latest?.work ?? spec.base;
    const content: JobPayload = { job: journal.state.id, spec, journal: this.#events(), work };
    const previous = latest?.commit;
    const documents = previous
      ? await remote.read<Files>(previous, 'documents')
      : documentsIn(repository.project, spec);
    const commits = [spec.base, work, ...REJECTION.all(journal.state).flatMap(({ work, onto }) => [work, onto])];
    const { signal } = this.#closed;
    return sendWork(this.#coordinator, ref, { content, documents, commits, previous }, { config, signal });
  }

  #events() {
    return readEvents(this.#coordinator.repository.store.root, this.#context.journal.state.id).events;
  }

  #endAttempt(): void {
    this.#attempt?.close();
    this.#attempt = undefined;
  }

  /** The code arrives before its events are recorded, so that the journal never holds a step whose work is missing. */
  async #fetchCheckpoint(signal: AbortSignal): Promise<void> {
    const { repository, remote } = this.#coordinator;
    const { journal } = this.#context;
    const attempt = this.#attempt;
    const commit = attempt && (await remote.fetch(attempt.ref, signal));
    if (!commit) return;
    const { ref, worker, work, events } = await remote.read<Checkpoint>(commit);
    // Until a worker has pushed to it, the ref holds the payload.
    if (ref !== attempt.ref) return;
    if (commit !== CHECKPOINT.in(journal.state)) {
      await git(repository.checkout.top, ['update-ref', '--', `refs/heads/${this.#spec.branch}`, work]);
      journal.append(CHECKPOINT.event(commit));
    }
    attempt.record(worker, events);
  }
}

/** The events that the latest attempt has delivered: all since it began, except those that the coordinator added. */
function receivedAmong(events: NewEvent[]): NewEvent[] {
  return events
    .slice(events.findLastIndex((event) => ATTEMPT.of(event)) + 1)
    .filter((event) => !CHECKPOINT.of(event) && event.type !== 'resumed' && event.type !== 'finished');
}
