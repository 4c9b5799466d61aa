import { LemnosError } from '../../base/errors.ts';
import { settleAll } from '../../base/settle-all.ts';
import { withStopSignal } from '../../base/stop-scope.ts';
import { pausingOtherChecks } from '../../evidence/check-limit.ts';
import { type Check, type CheckResult, failedGates } from '../../evidence/checks.ts';
import { createCommit } from '../../repo/commits.ts';
import { git, nulSeparated } from '../../repo/git.ts';
import type { Run } from '../../runs/run.ts';
import type { JobResult, JobSpec } from '../executors/executor.ts';
import { INTEGRATION_BRANCH, type Repository } from '../repository.ts';
import { type Layer, type Misfit, stackBatch } from './batch.ts';
import { greenCount, nextStep, type Verdict } from './bisect.ts';
import { type Checker, openScratch, type Trial } from './checker.ts';
import { commitMessage, jobTrailer } from './commit-message.ts';
import { holdingIntegration, integrationTip, moveIntegration } from './integration.ts';
import { Rejected, type Rejection } from './rejection.ts';
import { Scratch } from './scratch.ts';
import { requireUsableChecks } from './starting-checks.ts';
import { moveToStart, startingPoint } from './starting-point.ts';

/** Work that has passed review, or that a person has accepted, and that waits to land. */
export interface Candidate {
  runId: string;
  /** The name of the ticket's project. */
  project: string;
  spec: Pick<JobSpec, 'ticket' | 'base'>;
  result: JobResult & { commit: string };
  signal: AbortSignal;
}

interface QueueOptions {
  allowUnverified?: boolean;
  concurrency?: number;
  /** Runs the checks in place of this machine. */
  checker?: Checker;
}

interface Entry {
  candidate: Candidate;
  work: string;
  /** The files that the work changes, once they have been needed. */
  files?: string[];
  resolve(commit: string | undefined): void;
  reject(error: unknown): void;
}

/** A large fleet cannot wait for a bisection, so it searches with one worktree for this many jobs, up to a limit. */
const JOBS_PER_WORKTREE = 2;
const MAX_WORKTREES = 8;

/**
 * Lands jobs on the integration branch in batches. All that waits is checked together, and a red batch is searched
 * for the ticket at fault. The branch moves only to a tree whose checks were green.
 */
export class MergeQueue {
  readonly checks: Check[];
  /** What the checks leave behind that git does not ignore, and that is no job's work. */
  readonly byproducts: string[];
  readonly #repository: Repository;
  readonly #scratch: Scratch;
  readonly #checker: Checker;
  readonly #width: number;
  /** In order of arrival. An entry stays here while its batch is checked. */
  readonly #waiting = new Set<Entry>();
  /** The files whose conflicts are being repaired, by the id of the job's run. */
  readonly #inRepair = new Map<string, string[]>();
  #draining: Promise<void> | undefined;
  #hasNews = false;
  #wasRed = false;
  #batch: { entries: Set<Entry>; abort: AbortController } | undefined;

  /** Tries the checks where the fleet will start from, and refuses to start if none can be relied on. */
  static async open(
    repository: Repository,
    run: Pick<Run, 'note' | 'signal'>,
    { allowUnverified = false, concurrency = 1, checker: elsewhere }: QueueOptions,
  ): Promise<MergeQueue> {
    const start = await startingPoint(repository);
    await Scratch.removeAbandoned(repository);
    const { scratch, checker } = await openScratch(repository, start.commit, run.signal, elsewhere);
    try {
      const trial = await checker.tryOn(start.commit, run.signal);
      const places = {
        checkout: repository.project,
        worktree: elsewhere ? undefined : scratch.project,
        inWorktree: (check: Check) => checker.check(start.commit, { checks: [check] }, run.signal),
      };
      await requireUsableChecks(trial.tried, places, run, allowUnverified);
      await moveToStart(repository, start, run);
      const width = Math.min(Math.ceil(concurrency / JOBS_PER_WORKTREE), MAX_WORKTREES);
      return new MergeQueue(repository, scratch, checker, trial, width);
    } catch (error) {
      await scratch.close();
      throw error;
    }
  }

  private constructor(repository: Repository, scratch: Scratch, checker: Checker, trial: Trial, width: number) {
    this.#repository = repository;
    this.#scratch = scratch;
    this.#checker = checker;
    this.#width = width;
    this.checks = trial.tried.map(({ check }) => check);
    this.byproducts = trial.byproducts;
  }

  async tip(): Promise<string> {
    const tip = await integrationTip(this.#repository);
    if (!tip) throw new LemnosError('no-integration', `${INTEGRATION_BRANCH} was deleted. Start the fleet again.`);
    return tip;
  }

  /** The commit that the work landed as; undefined when it changes nothing. Throws `Rejected` when it does not fit. */
  async land(candidate: Candidate): Promise<string | undefined> {
    const { runId, spec, result, signal } = candidate;
    // The branch itself is the proof, so a kill just after it moved cannot merge the job twice.
    const range = `${spec.base}..${await this.tip()}`;
    const search = ['log', '--format=%H', '--fixed-strings', `--grep=${jobTrailer(runId)}`, range, '--'];
    const landed = await git(this.#repository.checkout.top, search);
    if (landed) return landed;

    signal.throwIfAborted();
    let withdraw = () => {};
    return new Promise<string | undefined>((resolve, reject) => {
      const entry = { candidate, work: result.commit, resolve, reject };
      withdraw = () => this.#withdraw(entry);
      signal.addEventListener('abort', withdraw);
      this.#waiting.add(entry);
      this.#wake();
    }).finally(() => signal.removeEventListener('abort', withdraw));
  }

  /**
   * Keeps other work on `files` waiting until the job is released. Otherwise each landing would undo the repairs that
   * are under way, and a file that n tickets change would cost n² turns.
   */
  holdBack(runId: string, files: string[]): void {
    this.#inRepair.set(runId, files);
    this.#wake();
  }

  release(runId: string): void {
    if (this.#inRepair.delete(runId)) this.#wake();
  }

  async close(): Promise<void> {
    await this.#draining;
    await settleAll([this.#checker.close(), this.#scratch.close()]);
  }

  /** A stopped job leaves at once, unless the branch may be about to take its work. */
  #withdraw(entry: Entry): void {
    const { reason } = entry.candidate.signal;
    if (this.#batch?.entries.has(entry)) this.#batch.abort.abort(reason);
    else this.#refuse(entry, reason);
    if (this.#waiting.size === 0) this.#batch?.abort.abort(reason);
  }

  #wake(): void {
    this.#hasNews = true;
    if (this.#waiting.size) this.#draining ??= this.#drain();
  }

  async #drain(): Promise<void> {
    do {
      const batch = { entries: new Set<Entry>(), abort: new AbortController() };
      const { signal } = batch.abort;
      const before = [...this.#waiting];
      this.#batch = batch;
      this.#hasNews = false;
      try {
        const landBatch = () => this.#landBatch(batch.entries, signal);
        await withStopSignal(signal, () => holdingIntegration(this.#repository, landBatch, signal));
      } catch (error) {
        // A stop ends the batch for all of its jobs, and those that were not stopped go into the next.
        if (!signal.aborted) for (const entry of this.#waiting) this.#refuse(entry, error);
      }
      for (const entry of this.#waiting) {
        const { aborted, reason } = entry.candidate.signal;
        if (aborted) this.#refuse(entry, reason);
      }
      this.#hasNews ||= signal.aborted || before.some((entry) => !this.#waiting.has(entry));
    } while (this.#hasNews && this.#waiting.size);
    this.#batch = undefined;
    this.#draining = undefined;
  }

  async #landBatch(taken: Set<Entry>, signal: AbortSignal): Promise<void> {
    let tip = await this.tip();
    const layers = await stackBatch(this.#scratch, tip, this.#take(taken, tip), (entry, misfit) =>
      this.#turnAway(entry, tip, misfit),
    );
    const search = { width: this.#width, expectsRed: this.#wasRed };
    const verdicts: (Verdict | undefined)[] = layers.map(() => undefined);
    const results = new Map<number, CheckResult[]>();
    const check = async (position: number) => {
      const earlier = results.get(position);
      const { commit } = layers[position] as Layer<Entry>;
      const latest = await this.#checker.check(commit, { checks: this.checks, earlier }, signal);
      results.set(position, latest);
      verdicts[position] = failedGates(latest).length === 0 ? 'green' : earlier ? 'red-alone' : 'red';
    };

    const pinpoint = async (positions: number[]) => {
      await settleAll(positions.map(check));
      const next = nextStep(verdicts, search);
      if (next.kind === 'retry') await check(next.position);
    };

    for (let landed = 0; ; ) {
      const step = nextStep(verdicts, search);
      this.#wasRed = step.kind === 'reject';
      if (step.kind === 'done') return;
      if (step.kind === 'reject') {
        const [{ command = '', output = '', refusal } = {}] = failedGates(results.get(step.position) ?? []);
        const { entry } = layers[step.position] as Layer<Entry>;
        // No repair would mend what the sandbox refuses.
        if (refusal) return this.#refuse(entry, new LemnosError('sandbox-refused', refusal));
        return this.#giveBack(entry, { onto: tip, conflicts: [], failure: { command, output } });
      }
      if (step.kind === 'retry') await check(step.position);
      else if (step.pinpoints) await pausingOtherChecks(() => pinpoint(step.positions));
      else await settleAll(step.positions.map(check));
      signal.throwIfAborted();
      const green = layers.slice(landed, greenCount(verdicts));
      if (green.length === 0) continue;
      // A person has moved the branch during the checks, so the batch is made again on top of that.
      if ((await this.tip()) !== tip) return this.#wake();
      tip = await this.#moveBranch(tip, green);
      landed += green.length;
    }
  }

  /** The entries for a batch, including those that arrive while it is being stacked. */
  async *#take(taken: Set<Entry>, tip: string): AsyncIterable<Entry> {
    for (const entry of this.#waiting) {
      if ((await this.#isHeldBack(entry, tip)) || !this.#waiting.has(entry)) continue;
      taken.add(entry);
      yield entry;
    }
  }

  async #isHeldBack(entry: Entry, tip: string): Promise<boolean> {
    const files = [...this.#inRepair.values()].flat();
    // Two repairs never wait for each other.
    if (files.length === 0 || this.#inRepair.get(entry.candidate.runId)?.length) return false;
    const diff = ['diff', '--name-only', '--no-renames', '-z', `${tip}...${entry.work}`, '--'];
    entry.files ??= nulSeparated(await git(this.#repository.checkout.top, diff));
    return entry.files.some((file) => files.includes(file));
  }

  /** Gives each ticket a commit, and moves the branch once, to the last. */
  async #moveBranch(tip: string, layers: Layer<Entry>[]): Promise<string> {
    const { checkout, identity } = this.#repository;
    const commits: string[] = [];
    for (const { entry, tree } of layers) {
      const { spec, project, result, runId } = entry.candidate;
      const message = commitMessage(spec.ticket, project, result, runId);
      commits.push(await createCommit(checkout.top, { tree, parents: [commits.at(-1) ?? tip], message, identity }));
    }
    const last = commits.at(-1) ?? tip;
    await moveIntegration(this.#repository, last, tip);
    for (const [index, { entry }] of layers.entries()) this.#accept(entry, commits[index]);
    return last;
  }

  #turnAway(entry: Entry, onto: string, { conflicts, error }: Misfit): void {
    if (conflicts) this.#giveBack(entry, { onto, conflicts });
    else if (error) this.#refuse(entry, error);
    else this.#accept(entry, undefined);
  }

  #giveBack(entry: Entry, rejection: Omit<Rejection, 'work'>): void {
    this.holdBack(entry.candidate.runId, rejection.conflicts);
    this.#refuse(entry, new Rejected({ ...rejection, work: entry.work }));
  }

  #accept(entry: Entry, commit: string | undefined): void {
    this.#waiting.delete(entry);
    entry.resolve(commit);
  }

  #refuse(entry: Entry, error: unknown): void {
    this.#waiting.delete(entry);
    entry.reject(error);
  }
}
