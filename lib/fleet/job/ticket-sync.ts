import { join, posix } from 'node:path';
import { readRaw, writeAtomic } from '../../base/files.ts';
import { serial } from '../../base/serial.ts';
import { oneLine, truncate } from '../../base/text.ts';
import { tickedItems, withTicks } from '../../documents/checklist.ts';
import { Documents } from '../../documents/documents.ts';
import { parseName, TASK_FOLDER } from '../../documents/names.ts';
import type { RunState } from '../../runs/state.ts';
import { addArtifact, addComment, block, claim, log, update } from '../../tickets/changes.ts';
import { advance, moveBack, readMove, retryStage } from '../../tickets/moves.ts';
import { roleOf } from '../../tickets/stages.ts';
import type { Ticket } from '../../tickets/ticket.ts';
import type { Change } from '../../tickets/transaction.ts';
import type { JobSpec } from '../executors/executor.ts';
import { FLEET, type FleetRepository } from '../repository.ts';
import { formatActuals, readActuals } from './actuals.ts';
import { MOVE_KEY, type Move, type WrittenDocument } from './moves.ts';

export const NEEDS_HUMAN = 'NEEDS-HUMAN';
/** Starts the comment on a job that ended in a block. */
export const FAILED = 'fleet failed:';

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

  /** Carries out the moves that are new. */
  follow(status = 'in-progress'): Promise<Ticket> {
    return this.#edit((ticket) => Object.assign(ticket, { status, assignee: FLEET }));
  }

  async finish(commit: string | undefined, completed: string[]): Promise<void> {
    await this.#tickPlan(completed);
    await this.#edit((ticket) => {
      const last = movesOf(this.#state).at(-1);
      if (last) addComment(ticket, reviewComment(last));
      for (const todo of ticket.todos) todo.done ||= completed.includes(todo.text);
      if (commit) addArtifact(ticket, 'git', commit, 'landed on the integration branch');
      this.#recordActuals(ticket);
      update(ticket, { status: 'done' });
    });
  }

  /** Hands the ticket back, blocked if a `blocker` is given. */
  async release(blocker?: string): Promise<void> {
    await this.#edit((ticket) => {
      this.#recordActuals(ticket);
      handBack(ticket);
      if (!blocker) return;
      addComment(ticket, `${FAILED} ${blocker}`);
      block(ticket, `${NEEDS_HUMAN}: ${blocker}`);
    });
  }

  /** In order, since a later change may not overtake an earlier one. */
  #edit(change: Change): Promise<Ticket> {
    const { store } = this.#repository;
    const { id } = this.#spec.ticket;
    return this.#inTurn(async () => {
      const moves = movesOf(this.#state).slice(copiedMoves(store.get(id), this.#spec));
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
    const { step, from } = move;
    if (step.kind === 'land' || step.kind === 'block') return;

    for (const { path } of move.documents.filter(({ path }) => kept.includes(path))) {
      addComment(
        ticket,
        `${path} was edited while the fleet worked, and is left as it is. The job goes on with its own version.`,
      );
    }
    addComment(ticket, reviewComment(move));
    Object.assign(ticket, { stage: from, role: roleOf(from), status: 'in-review', blocked: false, blocker: null });
    if (step.kind === 'advance') advance(ticket);
    else if (step.kind === 'back') moveBack(ticket, step.to, shortReason(move));
    else retryStage(ticket, shortReason(move));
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
    const rest = {
      costUsd: Math.max(0, usage.costUsd - (recorded?.costUsd ?? 0)),
      tokens: usage.tokens - (recorded?.tokens ?? 0),
    };
    if (turns.length === 0 || (recorded && rest.tokens <= 0 && rest.costUsd < 0.0001)) return;
    const distinct = (names: (string | undefined)[]) => [...new Set(names)].filter((name) => name !== undefined);
    addComment(
      ticket,
      formatActuals(rest, distinct(turns.map(({ agent }) => agent)), distinct(turns.map(({ model }) => model))),
    );
  }
}

export function backlogOf({ sprint }: Ticket): string {
  return sprint ? 'sprint-backlog' : 'product-backlog';
}

export function handBack(ticket: Ticket): void {
  Object.assign(ticket, { status: backlogOf(ticket), assignee: null });
  log(ticket, `released by ${FLEET}`);
}

function movesOf({ values }: RunState): Move[] {
  return [...values].flatMap(([key, value]) => (key.startsWith(MOVE_KEY) ? (value as Move) : []));
}

/** The stage that the job is at after its first `count` moves. */
export function stageAfter({ ticket }: JobSpec, state: RunState, count?: number): string | null {
  return (
    movesOf(state)
      .slice(0, count)
      .flatMap(({ step }) => ('to' in step ? step.to : []))
      .at(-1) ?? ticket.stage
  );
}

/** By position in the history, never by clock. Each move adds one line, besides those of the stages that it skips. */
export function copiedMoves({ history }: Ticket, spec: JobSpec): number {
  const ours = history.slice(spec.ticket.history.length).filter(({ by }) => by === FLEET);
  return ours.flatMap(({ action }) => readMove(action) ?? []).filter(({ kind }) => kind !== 'passed').length;
}

function reviewComment(move: Move): string {
  return `review: ${move.verdict} - ${shortReason(move)}`;
}

function shortReason({ reason }: Move): string {
  return truncate(oneLine(reason), MAX_REASON_CHARS);
}
