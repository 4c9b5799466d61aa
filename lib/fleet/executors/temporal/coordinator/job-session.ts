import { LemnosError } from '../../../../base/errors.ts';
import { packageVersion } from '../../../../base/package.ts';
import { serial } from '../../../../base/serial.ts';
import { git, revision } from '../../../../repo/git.ts';
import type { NewEvent } from '../../../../runs/events.ts';
import { readEvents } from '../../../../runs/journal.ts';
import type { JobBench, JobSpec } from '../../executor.ts';
import { readFiles, travels } from '../files.ts';
import { contentOf, documentsOf, packParcel } from '../payload.ts';
import type { Brief, Call, Calls, Checkpoint, Ending, Lease, Posting, Report } from '../protocol.ts';
import { leaseRef } from '../remote.ts';
import { rulesOf } from '../rules.ts';
import { findSecrets, masking } from '../secrets.ts';
import { Counter } from './remote-budget.ts';
import type { Office } from './remote-job.ts';

/** The desk's own values in the job's journal. Each replaces the one before. */
const LEASE = 'lease';
const CHECKPOINT = 'checkpoint';

interface RemoteJob {
  posting: Posting;
  execution: string;
  spec: JobSpec;
  bench: JobBench;
}

/** Where the workers of one job call. What it must not forget is in the journal, so a restart loses nothing. */
export class Desk {
  readonly #office: Office;
  readonly #job: RemoteJob;
  readonly #closed = new AbortController();
  #holder: { lease: Lease; counter: Counter; received: number } | undefined;
  /** A change of worker must not fall in the middle of a report. */
  readonly #inTurn = serial();

  constructor(office: Office, job: RemoteJob) {
    this.#office = office;
    this.#job = job;
    const lease = job.bench.journal.state.values.get(LEASE) as Lease | undefined;
    if (lease?.execution === job.execution) {
      const counter = new Counter(job.bench);
      const received = receivedAmong(this.#events());
      for (const event of received) if (event.type === 'turn-started') counter.adopt(event.turn);
      this.#holder = { lease, counter, received: received.length };
    }
    job.bench.onWorker?.(this.#holder?.lease.worker);
  }

  async answer({ lease, method, argument }: Call): Promise<object | null> {
    if (method === 'join') return this.#inTurn(() => this.#join(lease));
    if (method === 'report') return this.#inTurn(() => this.#report(lease, argument as Report));
    const counter: Omit<Calls, 'join' | 'report'> | undefined = this.#held(lease)?.counter;
    return counter?.[method](argument as never) ?? null;
  }

  /** After this, nothing more reaches the journal. */
  async close(): Promise<void> {
    this.#closed.abort();
    await this.#inTurn(async () => this.#holder?.counter.close());
  }

  async ending(): Promise<Ending> {
    const ending = (await this.#latest())?.ending;
    if (!ending) throw new LemnosError('no-result', 'Temporal says that the job has ended, but no result has come.');
    return ending;
  }

  async #join(lease: Lease): Promise<{ brief: string } | null> {
    const { site, remote } = this.#office;
    const { posting, execution, spec, bench } = this.#job;
    if (this.#closed.signal.aborted || lease.execution !== execution) return null;
    if (lease.attempt > (this.#holder?.lease.attempt ?? 0)) {
      this.#holder?.counter.close();
      bench.journal.append({ type: 'value', key: LEASE, value: lease });
      this.#holder = { lease, counter: new Counter(bench), received: 0 };
      bench.onWorker?.(lease.worker);
    }
    if (!this.#held(lease)) return null;

    const latest = await this.#latest();
    const work = latest?.work ?? (await revision(site.checkout.top, `refs/heads/${spec.branch}`)) ?? spec.base;
    const content: Brief = {
      version: packageVersion(),
      prefix: site.checkout.prefix,
      spec,
      rules: rulesOf(bench.config),
      journal: this.#events(),
      work,
    };
    const documents = latest
      ? await documentsOf(site, latest.parcel)
      : readFiles(site.project.root, spec.bring.filter(travels), bench.config.fleet.copy);
    const mask = masking(findSecrets(site.project));
    const brief = await packParcel(site, {
      ...mask({ content, documents }),
      commits: [spec.base, latest?.parcel ?? work],
    });
    await remote.push(brief, leaseRef(posting, lease, 'brief'), this.#closed.signal);
    return { brief };
  }

  async #report(lease: Lease, { offset, checkpoint, events = [], activity }: Report): Promise<object | null> {
    const { journal, onActivity } = this.#job.bench;
    const holder = this.#held(lease);
    // After a power cut the journal may lack events that it had acknowledged. The job then starts again from what it has.
    if (!holder || offset > holder.received) return null;
    const reported = checkpoint ? await this.#receive(lease, checkpoint) : events;
    for (const event of reported.slice(holder.received - offset)) {
      journal.append(event);
      holder.received++;
      holder.counter.follow(event);
    }
    if (activity) onActivity?.(activity);
    return { exhausted: holder.counter.exhausted() };
  }

  /** The files come first, so that the journal never holds a step whose work is missing. */
  async #receive(lease: Lease, parcel: string): Promise<NewEvent[]> {
    const { site, remote } = this.#office;
    const { posting, spec, bench } = this.#job;
    await remote.fetch(leaseRef(posting, lease, 'checkpoint'), this.#closed.signal);
    const { work, events } = await contentOf<Checkpoint>(site, parcel);
    await git(site.checkout.top, ['update-ref', '--', `refs/heads/${spec.branch}`, work]);
    bench.journal.append({ type: 'value', key: CHECKPOINT, value: parcel });
    return events;
  }

  async #latest() {
    const parcel = this.#job.bench.journal.state.values.get(CHECKPOINT) as string | undefined;
    return parcel === undefined ? undefined : { parcel, ...(await contentOf<Checkpoint>(this.#office.site, parcel)) };
  }

  #held({ execution, attempt }: Lease) {
    const holder = this.#closed.signal.aborted ? undefined : this.#holder;
    return holder?.lease.execution === execution && holder.lease.attempt === attempt ? holder : undefined;
  }

  #events() {
    return readEvents(this.#office.site.store.root, this.#job.posting.job).events;
  }
}

/** What the latest worker has delivered: all since it joined, but for the coordinator's own. */
function receivedAmong(events: NewEvent[]): NewEvent[] {
  const isValue = (event: NewEvent, key: string) => event.type === 'value' && event.key === key;
  return events
    .slice(events.findLastIndex((event) => isValue(event, LEASE)) + 1)
    .filter((event) => !isValue(event, CHECKPOINT) && event.type !== 'resumed' && event.type !== 'finished');
}
