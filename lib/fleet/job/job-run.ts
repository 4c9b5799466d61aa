import { printStack } from '../../base/debug.ts';
import { messageOf } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { withStopSignal } from '../../base/stop-scope.ts';
import { asSentence, oneLine, plural, truncate } from '../../base/text.ts';
import { removeWorktree } from '../../repo/worktrees.ts';
import type { JobSummary, WorkflowResult } from '../../runs/events.ts';
import { isFatal } from '../../runs/fatal.ts';
import { finishRun, resultOfError } from '../../runs/finish.ts';
import { readRun } from '../../runs/history.ts';
import { Journal, newRunId } from '../../runs/journal.ts';
import { openQuestions } from '../../runs/questions.ts';
import { READ_ONLY_NOTES } from '../../runs/read-only.ts';
import { Run } from '../../runs/run.ts';
import { sandboxingOf } from '../../runs/sandboxing.ts';
import { watchForStop } from '../../runs/stop.ts';
import type { RunContext } from '../../runs/turn.ts';
import type { Ticket } from '../../tickets/ticket.ts';
import { inputOf } from '../../workflows/workflow.ts';
import type { Executor, JobContext, JobSpec } from '../executors/executor.ts';
import type { MergeQueue } from '../merge-queue/merge-queue.ts';
import { branchOf, FLEET, type FleetRepository, worktreeOf } from '../repository.ts';
import { requireApproval } from './approval.ts';
import { JOB, LANDED, MOVE, RESULT } from './keys.ts';
import { workAndLand } from './landing.ts';
import { queuePermissions } from './permissions.ts';
import { isUnfinished, type JobRecord } from './records.ts';
import { type JobDefaults, specify } from './spec.ts';
import { backToImplementation, FAILED, isOnRouteOf, TicketSync } from './ticket-sync.ts';
import { JobView } from './view.ts';
import { blockerFor } from './waiting.ts';

/** What the jobs of one fleet share. */
export interface FleetContext {
  repository: FleetRepository;
  /** The context of the fleet's own run. */
  context: RunContext;
  executor: Executor;
  queue: MergeQueue;
  defaults: JobDefaults;
  /** The config that jobs run under, with the fleet's flags applied. */
  config: Project['config'];
}

/** A job's place among those that may run at once. It needs none while it waits in the merge queue. */
export interface Slot {
  /** Says that the job's record shows it as queued. */
  release(): void;
  /** Waits for a free slot, and calls `occupy` before any other job can take it. */
  acquire(occupy: () => void, signal: AbortSignal): Promise<void>;
}

export interface JobEnd {
  summary: JobSummary;
  /** What stopped the job, when it would stop any other too. */
  halt?: unknown;
}

/**
 * One ticket, from claim to landing. However it ends, the ticket is done, or released, or released and blocked with
 * the reason. The caller has reserved the ticket.
 */
export class JobRun {
  readonly #fleet: FleetContext;
  readonly #ticket: Ticket;
  readonly #earlier: JobRecord | undefined;
  readonly #resumed: JobSpec | undefined;
  readonly #view: JobView;

  /** Records the job at once, so that every fleet counts it from here on. */
  constructor(fleet: FleetContext, ticket: Ticket, earlier: JobRecord | undefined) {
    const { repository, context } = fleet;
    const branch = branchOf(repository, ticket.id);
    this.#fleet = fleet;
    this.#ticket = ticket;
    this.#earlier = earlier;
    this.#resumed = resumableSpec(fleet, ticket, earlier);
    const record: JobRecord = {
      ticket_id: ticket.id,
      project: repository.store.name,
      title: ticket.title,
      state: 'RUNNING',
      stage: ticket.stage,
      phase: 'starting',
      run_id: this.#resumed && earlier ? earlier.run_id : newRunId('job'),
      fleet_run_id: context.journal.state.id,
      branch,
      worktree: worktreeOf(repository, branch),
      // A job that is resumed in the merge queue meets no worker again.
      worker: this.#resumed && earlier?.worker,
      score: null,
      verified: false,
      cost_usd: 0,
      tokens: 0,
      updated_at: '',
    };
    this.#view = new JobView(repository.store.root, record, context.journal);
  }

  async run(signal: AbortSignal, slot: Slot): Promise<JobEnd> {
    const { repository, queue, defaults, context: fleet, config } = this.#fleet;
    const view = this.#view;
    const { run_id, ticket_id } = view.record;
    const earlierFailure = this.#earlier?.state === 'FAILED' ? this.#earlier.detail : undefined;
    const spec =
      this.#resumed ??
      (await specify(
        repository,
        await reopenIfStale(repository, this.#ticket),
        await queue.tip(),
        defaults,
        earlierFailure,
      ));
    const journal = await Journal.open(repository.store.root, run_id, {
      workflow: JOB.name,
      subject: ticket_id,
      input: spec,
      roles: spec.roles,
    });
    const stop = watchForStop(signal, [journal.files.stop]);
    const ticketSync = new TicketSync(repository, spec, journal.state);
    view.follow(journal, spec);
    // A move that cannot be copied now is copied with the next, or with the job's end, which does not ignore failure.
    journal.onEvent((event) => MOVE.of(event) && ticketSync.follow().catch(() => {}));
    const onAsk = (title: string) => view.onPermissionRequest(title);
    const context: JobContext = {
      journal,
      config,
      budget: fleet.budget,
      signal: stop.signal,
      askPermission: queuePermissions(repository.store.root, view.record, config.fleet.permissionMinutes, onAsk),
      onActivity: (activity) => view.onActivity(activity),
      onWorker: (name) => view.onWorker(name),
    };

    let halt: unknown;
    const result = await finishRun(journal, async () => {
      try {
        await ticketSync.claim();
        return await withStopSignal(stop.signal, () => this.#workAndLand(spec, context, ticketSync, slot));
      } catch (error) {
        printStack(error);
        if (!isFatal(error)) return this.#block({ outcome: 'failed', message: messageOf(error) }, journal, ticketSync);
        const ending = { ...resultOfError(error, run_id), outcome: 'stopped' as const };
        // A worker's error carries no questions, but the journal does.
        const questions = ending.cause === 'question' ? openQuestions(journal.state) : undefined;
        const blocker = blockerFor(error, questions ?? []);
        if (!blocker) halt = error;
        await (blocker ? ticketSync.hold(blocker) : ticketSync.release());
        return { ...ending, questions, next: questions ? ending.next : ['fleet', 'run'] };
      }
    }).finally(stop.close);

    const { outcome, message, score, verified = false, evidence, cause } = result;
    const detail =
      [outcome !== 'passed' && message, RESULT.in(journal.state)?.caveat].filter(Boolean).join(' ') || undefined;
    view.end(result, detail);
    for (const note of READ_ONLY_NOTES.in(journal.state) ?? []) new Run(fleet, {}).note(`${ticket_id}: ${note}`);
    const summary = {
      ticket: ticket_id,
      title: this.#ticket.title,
      outcome,
      score,
      verified,
      evidence,
      ...journal.state.usage,
      ...sandboxingOf(journal.state),
      commit: view.record.commit,
      detail,
      cause,
    };
    return { summary, halt };
  }

  async #workAndLand(spec: JobSpec, context: JobContext, ticketSync: TicketSync, slot: Slot): Promise<WorkflowResult> {
    const { repository, executor, queue, context: fleet } = this.#fleet;
    // A job never asks at the fleet's terminal, where its question would hold up the display of the others.
    const steps = new Run({ ...fleet, ...context, askPerson: undefined }, {});
    await requireApproval(steps, repository, spec);
    const result = await workAndLand(steps, {
      repository,
      queue,
      spec,
      execute: () => executor.run(spec, context),
      enterQueue: () => {
        this.#view.set({ state: 'COMPLETED' });
        slot.release();
        return ticketSync.follow('in-review');
      },
      leaveQueue: async (cause) => {
        this.#view.log(`goes back to its job: ${cause}`);
        await slot.acquire(() => this.#view.set({ state: 'RUNNING' }), context.signal);
        await ticketSync.follow();
      },
    });
    const { commit: work, completed = [], caveat: _, repairs: __, mergedWith: ___, ...ending } = result;
    if (result.outcome !== 'passed' || !work) return this.#block(ending, context.journal, ticketSync);

    const commit = steps.recall(LANDED);
    this.#view.set({ commit, score: result.score ?? null, verified: result.verified ?? false });
    // The work has landed, so no failure to tidy up may block the ticket.
    await removeWorktree(repository.checkout, this.#view.record.worktree, spec.branch).catch((error) =>
      isFatal(error) ? Promise.reject(error) : this.#view.log(`keeps its branch: ${messageOf(error)}`),
    );
    await ticketSync
      .finish(commit, completed, ending.report)
      .catch((error) =>
        isFatal(error) || !commit
          ? Promise.reject(error)
          : this.#view.log(`is not marked as done yet: ${messageOf(error)}`),
      );
    return ending;
  }

  async #block(result: WorkflowResult, { state }: Journal, ticketSync: TicketSync): Promise<WorkflowResult> {
    const { branch } = this.#view.record;
    const cause = truncate(oneLine(result.message), 1200);
    // Tickets are committed, so the worktree's path on this machine stays out.
    const next = `See the work on ${branch}. Unblock the ticket to go on from it, or reset its job to start again.`;
    await ticketSync.release(
      `${asSentence(cause)} After ${plural(state.turns.length, 'turn')}, in run ${state.id}. ${next}`,
      result.report,
    );
    return { ...result, message: cause };
  }
}

/** The spec of the ticket's unfinished job, unless a person has moved the ticket or changed its plan since. */
function resumableSpec(
  { repository: { store }, defaults }: FleetContext,
  ticket: Ticket,
  earlier: JobRecord | undefined,
): JobSpec | undefined {
  const state =
    earlier && isUnfinished(earlier) && !earlier.rebased_onto ? readRun(store.root, earlier.run_id) : undefined;
  const spec = inputOf(JOB, state);
  if (!state || !spec || ticket.stale) return undefined;
  // A job that was killed just after it blocked the ticket has ended, and would only block it again.
  if (ticket.comments.slice(spec.ticket.comments.length).some(({ text }) => text.startsWith(FAILED))) return undefined;
  // The journal of a worker's job does not fit a worktree here, or the other way round. The branch and the stage carry over.
  if (spec.remote !== defaults.remote && !RESULT.isIn(state)) return undefined;
  return isOnRouteOf(ticket, spec, state) ? spec : undefined;
}

/** Work that rests on a plan that has changed since is done again. */
async function reopenIfStale({ store }: FleetRepository, ticket: Ticket): Promise<Ticket> {
  const { id, stale } = ticket;
  return stale ? store.edit(id, (draft) => backToImplementation(draft, stale), { by: FLEET }) : ticket;
}
