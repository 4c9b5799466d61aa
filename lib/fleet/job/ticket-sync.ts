import { join, posix } from 'node:path';
import { readRaw, writeAtomic } from '../../base/files.ts';
import { serial } from '../../base/serial.ts';
import { oneLine, truncate } from '../../base/text.ts';
import { tickedItems, withTicks } from '../../documents/checklist.ts';
import { Documents } from '../../documents/documents.ts';
import { parseName, TASK_FOLDER } from '../../documents/names.ts';
import type { RunState } from '../../runs/state.ts';
import { NEEDS_HUMAN } from '../../tickets/blockers.ts';
import { addArtifact, addComment, block, claim, log, update } from '../../tickets/changes.ts';
import { advance, moveBack, retryStage } from '../../tickets/moves.ts';
import { isStage, isVerification, roleOf } from '../../tickets/stages.ts';
import { backlogStatus, type Ticket } from '../../tickets/ticket.ts';
import type { Change } from '../../tickets/transaction.ts';
import type { JobSpec } from '../executors/executor.ts';
import { LANDED_NOTE } from '../merge-queue/commit-message.ts';
import { FLEET, type FleetRepository } from '../repository.ts';
import { formatActuals, readActuals, unrecordedSpend } from './actuals.ts';
import { MOVE, RESULT } from './keys.ts';
import type { Move, WrittenDocument } from './moves.ts';
import { addReport } from './report-comment.ts';

/** Starts the comment on a job that ended in a block. */
export const FAILED = 'fleet failed:';
/** Starts the comment on a stage's verdict. */
export const REVIEW = 'review:';

const MAX_REASON_CHARS = 1000;

/**
 * Makes a ticket say what its job's journal says. The journal is the truth and the ticket shows how much of it has
 * been copied, so every method is safe to call again after a kill, and whatever an agent did to the ticket is overruled.
 */
export class TicketSync {
  readonly #repository: FleetRepository;
  readonly #spec: JobSpec;
  readonly #state: RunState;
  readonly #inTurn = serial();

  constructor(repository: FleetRepository, spec: JobSpec, state: RunState) {
    this.#repository = repository;
    this.#spec = spec;
    this.#state = state;
  }

  claim(): Promise<Ticket> {
    return this.#edit((ticket) => {
      if (ticket.assignee !== FLEET || ticket.status !== 'in-progress') claim(ticket, FLEET);
    });
  }

  /** Carries out the moves that are new. Work goes on while the ticket's file is away, as on another branch. */
  async follow(status = 'in-progress'): Promise<void> {
    if (!this.#repository.store.find(this.#spec.ticket.id)) return;
    await this.#edit((ticket) => Object.assign(ticket, { status, assignee: FLEET }));
  }

  async finish(commit: string | undefined, completed: string[], report: string | undefined): Promise<void> {
    await this.#tickPlan(completed);
    await this.#edit((ticket) => {
      const last = MOVE.all(this.#state).at(-1);
      if (last) addComment(ticket, reviewComment(last));
      const caveat = RESULT.in(this.#state)?.caveat;
      if (caveat) addComment(ticket, caveat);
      addReport(ticket, report);
      for (const todo of ticket.todos) todo.done ||= completed.includes(todo.text);
      if (commit) addArtifact(ticket, 'git', commit, LANDED_NOTE);
      this.#recordActuals(ticket);
      update(ticket, { status: 'done' });
    });
  }

  /** Hands the ticket back, blocked if a `blocker` is given. */
  async release(blocker?: string, report?: string): Promise<void> {
    await this.#edit((ticket) => {
      this.#recordActuals(ticket);
      handBack(ticket);
      if (!blocker) return;
      addReport(ticket, report);
      addComment(ticket, `${FAILED} ${blocker}`);
      block(ticket, `${NEEDS_HUMAN}: ${blocker}`);
    });
  }

  /** Hands the ticket back, blocked until a person acts. Unlike a failure, this is never retried. */
  async hold(blocker: string): Promise<void> {
    await this.#edit((ticket) => {
      this.#recordActuals(ticket);
      handBack(ticket);
      block(ticket, blocker);
    });
  }

  /** In order, since a later change may not overtake an earlier one. */
  #edit(change: Change): Promise<Ticket> {
    const { store } = this.#repository;
    const { id } = this.#spec.ticket;
    return this.#inTurn(async () => {
      const moves = MOVE.all(this.#state).slice(copiedMoves(store.get(id), this.#spec, this.#state));
      const kept = await this.#saveDocuments(moves.flatMap(({ documents }) => documents));
      const apply = (ticket: Ticket) => {
        for (const move of moves) this.#applyMove(ticket, move, kept);
        if (this.#spec.ticket.stage !== null) ticket.stage = stageAfter(this.#spec, this.#state);
        change(ticket);
      };
      return store.edit(id, apply, { by: FLEET });
    });
  }

  #applyMove(ticket: Ticket, move: Move, kept: string[]): void {
    for (const { path } of move.documents) {
      const ref = posix.join(this.#repository.store.folder.location.subfolder, path);
      if (!ticket.artifacts.some((artifact) => artifact.ref === ref)) addArtifact(ticket, 'doc', ref, move.from);
    }
    if (move.plan) {
      ticket.plan_hash = move.plan.hash;
      if (ticket.todos.length === 0) ticket.todos = move.plan.checklist.map((text) => ({ text, done: false }));
    }
    if (!('to' in move.step)) return;

    for (const { path } of move.documents.filter(({ path }) => kept.includes(path))) {
      addComment(
        ticket,
        `${path} was edited while the fleet worked, and is left as it is. The job goes on with its own version.`,
      );
    }
    addComment(ticket, reviewComment(move));
    moveTicket(ticket, move);
  }

  /** Returns the paths that a person has changed in the meantime, which stay theirs. */
  async #saveDocuments(documents: WrittenDocument[]): Promise<string[]> {
    const kept = [];
    for (const { path, text, before } of documents) {
      const file = join(this.#repository.project.root, path);
      const current = readRaw(file);
      if (current === text) continue;
      if (current === undefined || withTicks(current, []) === withTicks(before ?? '', [])) {
        // Ticks wait until the work has landed.
        await writeAtomic(file, withTicks(text, tickedItems(current ?? '')));
      } else {
        kept.push(path);
      }
    }
    return kept;
  }

  async #tickPlan(completed: string[]): Promise<void> {
    if (completed.length === 0) return;
    const documents = new Documents(this.#repository.project.root);
    const path = documents.planPath(parseName(TASK_FOLDER, posix.basename(this.#spec.task.path)));
    const plan = documents.readRaw(path);
    if (plan) await writeAtomic(join(documents.root, path), withTicks(plan, tickedItems(plan), completed));
  }

  /** Only what earlier stops of this job have not recorded already. */
  #recordActuals(ticket: Ticket): void {
    const { usage, turns } = this.#state;
    const recorded = readActuals(ticket.comments.slice(this.#spec.ticket.comments.length));
    const rest = unrecordedSpend(usage, recorded);
    if (turns.length === 0 || !rest) return;
    const distinct = (names: (string | undefined)[]) => [...new Set(names)].filter((name) => name !== undefined);
    addComment(
      ticket,
      formatActuals(rest, distinct(turns.map(({ agent }) => agent)), distinct(turns.map(({ model }) => model))),
    );
  }
}

export function handBack(ticket: Ticket): void {
  Object.assign(ticket, { status: backlogStatus(ticket), assignee: null });
  log(ticket, `released by ${FLEET}`);
}

/** Sends a ticket that is being verified back, because there is no finished work to verify. */
export function backToImplementation(ticket: Ticket, reason: string): void {
  if (isStage(ticket.stage) && isVerification(ticket.stage)) moveBack(ticket, 'implementation', reason);
}

function moveTicket(ticket: Ticket, move: Move): void {
  const { step, from } = move;
  Object.assign(ticket, { stage: from, role: roleOf(from), status: 'in-review', blocked: false, blocker: null });
  if (step.kind === 'advance') advance(ticket);
  if (step.kind === 'back') moveBack(ticket, step.to, shortReason(move));
  if (step.kind === 'again') retryStage(ticket, shortReason(move));
}

/** Whether the ticket is where its job put it. After a kill, its stage may be ahead of the moves that its history shows. */
export function isOnRouteOf(ticket: Ticket, spec: JobSpec, state: RunState): boolean {
  for (let count = copiedMoves(ticket, spec, state); count <= MOVE.all(state).length; count++)
    if (stageAfter(spec, state, count) === ticket.stage) return true;
  return false;
}

/** The stage that the job is at after its first `count` moves. */
export function stageAfter({ ticket }: JobSpec, state: RunState, count?: number): string | null {
  return (
    MOVE.all(state)
      .slice(0, count)
      .flatMap(({ step }) => ('to' in step ? step.to : []))
      .at(-1) ?? ticket.stage
  );
}

/** How many of the job's moves the ticket shows. Each is recognised by the line that it adds to a ticket's history. */
function copiedMoves({ history }: Ticket, spec: JobSpec, state: RunState): number {
  const lines = history.slice(spec.ticket.history.length).flatMap(({ by, action }) => (by === FLEET ? action : []));
  let [copied, position] = [0, 0];
  for (const [index, move] of MOVE.all(state).entries()) {
    const trial: Ticket = { ...spec.ticket, history: [] };
    moveTicket(trial, move);
    const line = trial.history.at(-1)?.action;
    if (line === undefined) continue;
    position = lines.indexOf(line, position) + 1;
    if (position === 0) break;
    copied = index + 1;
  }
  return copied;
}

function reviewComment(move: Move): string {
  return `${REVIEW} ${move.verdict} - ${shortReason(move)}`;
}

function shortReason({ reason }: Move): string {
  return truncate(oneLine(reason), MAX_REASON_CHARS);
}
