import { LemnosError } from '../../base/errors.ts';
import { serial } from '../../base/serial.ts';
import { oneLine } from '../../base/text.ts';
import { type Check, failedGates, tryChecks } from '../../evidence/checks.ts';
import { createCommit } from '../../repo/commits.ts';
import { git } from '../../repo/git.ts';
import { untrackedPaths } from '../../repo/worktrees.ts';
import type { Run } from '../../runs/run.ts';
import type { JobResult, JobSpec } from '../executors/executor.ts';
import { INTEGRATION_BRANCH, type Repository } from '../repository.ts';
import { commitMessage, jobTrailer } from './commit-message.ts';
import { holdingIntegration, integrationTip, moveIntegration } from './integration.ts';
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
  /** Merges `tip` into the job's branch, conflicts resolved, and returns the new commit. It does so at most once. */
  repair(tip: string): Promise<string>;
}

/** Lands jobs on the integration branch one at a time, each only after green checks on the merged result. */
export class MergeQueue {
  readonly checks: Check[];
  /** What the checks leave behind that git does not ignore, and that is no job's work. */
  readonly byproducts: string[];
  readonly #repository: Repository;
  readonly #scratch: Scratch;
  readonly #inTurn = serial();

  /** Tries the checks where the fleet will start from, and refuses to start if none can be relied on. */
  static async open(
    repository: Repository,
    run: Pick<Run, 'note' | 'signal'>,
    allowUnverified: boolean,
  ): Promise<MergeQueue> {
    const start = await startingPoint(repository);
    const scratch = await Scratch.open(repository, start.commit, run.signal);
    try {
      const tried = await tryChecks(scratch.project, run.signal);
      await requireUsableChecks(
        tried,
        { checkout: repository.project, worktree: scratch.project },
        run,
        allowUnverified,
      );
      await moveToStart(repository, start, run);
      return new MergeQueue(
        repository,
        scratch,
        tried.map(({ check }) => check),
        await untrackedPaths(scratch.checkout),
      );
    } catch (error) {
      await scratch.close();
      throw error;
    }
  }

  private constructor(repository: Repository, scratch: Scratch, checks: Check[], byproducts: string[]) {
    this.#repository = repository;
    this.#scratch = scratch;
    this.checks = checks;
    this.byproducts = byproducts;
  }

  async tip(): Promise<string> {
    const tip = await integrationTip(this.#repository);
    if (!tip) throw new LemnosError('no-integration', `${INTEGRATION_BRANCH} was deleted. Start the fleet again.`);
    return tip;
  }

  /** The commit that the work landed as; undefined when it changes nothing. Throws when it cannot land. */
  land(candidate: Candidate): Promise<string | undefined> {
    return this.#inTurn(() => holdingIntegration(this.#repository, () => this.#land(candidate), candidate.signal));
  }

  close(): Promise<void> {
    return this.#scratch.close();
  }

  async #land(candidate: Candidate): Promise<string | undefined> {
    const { runId, spec, result, signal } = candidate;
    const { checkout, identity } = this.#repository;
    signal.throwIfAborted();
    const [tip, landed] = await Promise.all([
      this.tip(),
      // The branch itself is the proof, so a kill just after it moved cannot merge the job twice.
      git(checkout.top, [
        'log',
        '--format=%H',
        '--fixed-strings',
        `--grep=${jobTrailer(runId)}`,
        `${spec.base}..${INTEGRATION_BRANCH}`,
        '--',
      ]),
    ]);
    if (landed) return landed;

    let merge = await this.#scratch.merge(tip, result.commit);
    if ('conflicts' in merge) merge = await this.#scratch.merge(tip, await candidate.repair(tip));
    if ('conflicts' in merge) throw new LemnosError('conflict', `merge conflicts: ${merge.conflicts.join(', ')}.`);

    const [failure] = failedGates(await this.#scratch.check(merge.tree, this.checks, signal));
    if (failure) {
      const cause = `Merged with ${INTEGRATION_BRANCH}, the work fails \`${failure.command}\`: ${oneLine(failure.output.slice(-400))}`;
      throw new LemnosError('red-merge', cause);
    }
    if (merge.tree === (await git(checkout.top, ['rev-parse', `${tip}^{tree}`]))) return undefined;
    const commit = await createCommit(checkout.top, {
      tree: merge.tree,
      parents: [tip],
      message: commitMessage(spec.ticket, candidate.project, result, runId),
      identity,
    });
    await moveIntegration(this.#repository, commit, tip);
    return commit;
  }
}
