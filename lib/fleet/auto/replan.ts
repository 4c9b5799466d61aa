import * as z from 'zod';
import { LemnosError } from '../../base/errors.ts';
import { oneLine } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import type { Feature } from '../../documents/feature.ts';
import { readRun } from '../../runs/history.ts';
import { jsonReply } from '../../runs/json-reply.ts';
import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import { NEEDS_HUMAN } from '../../tickets/blockers.ts';
import { addComment, unblock, update } from '../../tickets/changes.ts';
import type { Mapping } from '../../tickets/mapping/map-to-tickets.ts';
import { pass } from '../../tickets/moves.ts';
import type { Ticket } from '../../tickets/ticket.ts';
import { checkGraph, dependenciesAmong, draftTasks, ProposedTask } from '../../workflows/feature-tasks.ts';
import { CODE_ROUND, KEPT_ROUND } from '../../workflows/orch/records.ts';
import { choice, Text } from '../../workflows/replies.ts';
import { createDocuments } from '../../workflows/saving.ts';
import { CODE_VERDICT } from '../job/keys.ts';
import { readJobRecord } from '../job/records.ts';
import { FAILED } from '../job/ticket-sync.ts';
import { FLEET, type FleetRepository } from '../repository.ts';
import { type ProgressLog, REPLACED } from './progress-log.ts';

const MAX_NEW_TASKS = 4;

/** On a ticket that was replanned or came of a replan, so that neither is replanned again. */
const REPLANNED = 'replanned';

const TICKET = new Key<Ticket>('ticket');

const ReplanReply = z.object({
  action: choice(['split', 'prerequisite']),
  reason: Text,
  tasks: z.array(ProposedTask).min(1).max(MAX_NEW_TASKS),
});
type Replan = z.output<typeof ReplanReply>;

export interface AutoRunContext {
  repository: FleetRepository;
  /** The feature or backlog. */
  file: string;
  /** Its tickets. New ones are added. */
  ids: string[];
  progressLog: ProgressLog;
  map(): Promise<Mapping>;
}

/**
 * Gives a ticket that failed once another try, and replans one that failed twice. Work that falls short only on remarks
 * is too good to throw away, and waits for a person. Says whether any ticket can go on.
 */
export async function retryOrReplan(run: Run, autoRun: AutoRunContext): Promise<boolean> {
  const { repository, ids, progressLog } = autoRun;
  let canGoOn = false;
  for (const id of [...ids]) {
    const ticket = repository.store.get(id);
    const failures = ticket.history.filter(
      ({ by, action }) => by === FLEET && action.startsWith(`blocked:${NEEDS_HUMAN}`),
    );
    // A replan that this run has begun is replayed, to finish it and to learn its tickets again.
    const isOurs = run.within(`replan-${id}`).recall(TICKET) !== undefined;
    const needsHelp = ticket.blocker?.startsWith(NEEDS_HUMAN) ?? false;
    if (needsHelp && !isOurs && fellShortOnRemarks(repository, id)) {
      const why = `Its checks are green, and its review blocks nothing. \`lemnos accept ${id}\` takes the work as it is.`;
      await progressLog.decide(`Leave ${id} to a person`, why);
    } else if (needsHelp && failures.length === 1) {
      await progressLog.decide(`Try ${id} again`, `It failed once: ${ticket.blocker}`);
      await repository.store.edit(id, unblock, { by: FLEET });
      canGoOn = true;
    } else if (isOurs || (needsHelp && !ticket.labels.includes(REPLANNED))) {
      const added = (await replan(run.within(`replan-${id}`), autoRun, ticket)).filter((other) => !ids.includes(other));
      ids.push(...added);
      canGoOn ||= added.length > 0;
    }
  }
  return canGoOn;
}

/** Whether the ticket's latest job left work that a reviewer scored too low, and found nothing blocking in. */
function fellShortOnRemarks({ store }: FleetRepository, id: string): boolean {
  const record = readJobRecord(store.root, store.name, id);
  const job = record && readRun(store.root, record.run_id);
  if (job?.result?.outcome !== 'below-threshold' || CODE_VERDICT.in(job)?.tree) return false;
  const number = KEPT_ROUND.all(job).at(-1);
  const kept = CODE_ROUND.all(job).findLast(({ verdict }) => verdict.round === number);
  return kept?.review !== undefined && !kept.verdict.issues.some(({ blocking }) => blocking);
}

async function replan(run: Run, autoRun: AutoRunContext, current: Ticket): Promise<string[]> {
  const { repository, ids, progressLog } = autoRun;
  const ticket = await run.once(TICKET, () => current);
  const plan = await propose(
    run,
    ticket,
    ids.map((id) => repository.store.get(id)),
  );
  if (!plan) return [];

  const feature = new Documents(run.project.root).features().find(({ path }) => path === autoRun.file);
  const added = await run.once('added', () =>
    feature ? addTasks(run, autoRun, feature, plan) : addTickets(repository, ticket, plan),
  );
  await run.once('linked', () => link(repository, ticket, added, plan));
  const title =
    plan.action === 'split'
      ? `Split ${ticket.id} into ${added.join(', ')}`
      : `Build ${added.join(', ')} before ${ticket.id}`;
  await progressLog.decide(title, `${ticket.id} failed twice. ${plan.reason}`);
  return added;
}

/** Undefined when the planner cannot give a valid answer either; the ticket then stays blocked. */
async function propose(run: Run, ticket: Ticket, all: Ticket[]): Promise<Replan | undefined> {
  const failures = ticket.comments.map(({ text }) => text).filter((text) => text.startsWith(FAILED));
  const others = all.filter(({ id, stage }) => stage && id !== ticket.id);
  try {
    return await run.ask('replan', {
      role: 'planner',
      access: 'read',
      prompt: () => run.render('templates/replan', { ticket, failures, others, maxTasks: String(MAX_NEW_TASKS) }),
      reply(text) {
        const plan = jsonReply(ReplanReply)(text);
        checkGraph(plan.tasks);
        return plan;
      },
    });
  } catch (error) {
    if (!(error instanceof LemnosError) || error.code !== 'attempts-used') throw error;
    run.note(`${ticket.id} could not be replanned. ${error.message}`);
    return undefined;
  }
}

async function addTasks(run: Run, { map }: AutoRunContext, feature: Feature, { tasks }: Replan): Promise<string[]> {
  const paths = await createDocuments(run, (documents) =>
    draftTasks(documents, feature, tasks).map(({ path, text }) => ({ path, text })),
  );
  return (await map()).tickets.filter(({ source }) => paths.includes(source)).map(({ id }) => id);
}

/** A backlog is someone else's file, so its new tasks are tickets alone. A second call finds those of the first. */
function addTickets({ store }: FleetRepository, { id, epic, route }: Ticket, { tasks }: Replan): Promise<string[]> {
  return store.transact(
    (transaction) => {
      const reason = `covered by the replan of ${id}`;
      const isOurs = (ticket: Ticket) => ticket.history.some(({ action }) => action.endsWith(reason));
      const namesakes = transaction
        .all()
        .filter((ticket) => tasks.some(({ title }) => ticket.title === oneLine(title)));
      const earlier = namesakes.map((ticket) => transaction.get(ticket.id)).filter(isOurs);
      const created = tasks.map(({ title, problem, description, requirements, priority, files }) => {
        const fields = {
          title: oneLine(title),
          description: `${problem}\n\n${description}`,
          acceptance_criteria: requirements,
          priority,
          files,
        };
        return (
          earlier.find((ticket) => ticket.title === oneLine(title)) ??
          transaction.create({ ...fields, epic, route, stage: 'system' })
        );
      });
      for (const [index, task] of tasks.entries()) {
        transaction.edit(created[index]?.id ?? '', (ticket) => {
          ticket.depends_on = dependenciesAmong(tasks, task).flatMap(
            (other) => created[tasks.indexOf(other)]?.id ?? [],
          );
          if (!isOurs(ticket)) pass(ticket, reason);
        });
      }
      return created.map((ticket) => ticket.id);
    },
    { by: FLEET },
  );
}

/** The new tickets wait for what the old one did. The old one then waits for them, or hands them its dependents. */
function link({ store }: FleetRepository, old: Ticket, added: string[], { action, reason }: Replan): Promise<void> {
  const plus = (list: string[], more: string[]) => [...new Set([...list, ...more])];
  return store.transact(
    (transaction) => {
      const extend = (id: string, depends_on: string[], labels: string[]) =>
        transaction.edit(id, (ticket) =>
          update(ticket, { depends_on: plus(ticket.depends_on, depends_on), labels: plus(ticket.labels, labels) }),
        );
      for (const id of added) extend(id, old.depends_on, [REPLANNED]);
      const waiting = transaction.all().filter(({ depends_on }) => action === 'split' && depends_on.includes(old.id));
      for (const { id } of waiting) extend(id, added, []);

      extend(old.id, added, action === 'split' ? [REPLANNED, REPLACED] : [REPLANNED]);
      transaction.edit(old.id, (ticket) => {
        const comment = `${action === 'split' ? 'replaced by' : 'waits for'} ${added.join(', ')}: ${reason}`;
        if (!ticket.comments.some(({ text }) => text === comment)) addComment(ticket, comment);
        unblock(ticket);
        if (action === 'split') update(ticket, { status: 'done' });
      });
    },
    { by: FLEET },
  );
}
