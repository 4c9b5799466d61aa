import { isDeepStrictEqual } from 'node:util';
import { addArtifact, addComment, block, log, update } from '../changes.ts';
import { hasLeft, pass } from '../moves.ts';
import { isPlanning, isStage, stageNumber } from '../stages.ts';
import { isDone, type Ticket, type Todo } from '../ticket.ts';
import { Merge } from './merge.ts';
import type { WorkItem } from './outline.ts';

/** In a ticket's history, stands before the reason why it passed a planning stage without a document. */
export const SKIPPED_BECAUSE = 'skipped, because ';

/** What the store knows about an item. */
export interface Links {
  epic: string | undefined;
  depends_on: string[];
  unresolved: string[];
  route: string | undefined;
  /** Turns a document's path into the form that tickets store. */
  pathOf(document: string): string;
}

/**
 * Makes the ticket say what its documents say, and undoes no work. Returns the fields where a person's value stayed.
 */
export function syncTicket(ticket: Ticket, item: WorkItem, links: Links): string[] {
  const isNew = ticket.mapped_values === null;
  const merge = new Merge(ticket.mapped_values);
  const fields = {
    title: merge.value('title', ticket.title, item.title),
    description: merge.value('description', ticket.description, item.description),
    priority: merge.value('priority', ticket.priority, item.priority),
    epic: merge.value('epic', ticket.epic ?? '', links.epic ?? '') || null,
    acceptance_criteria: merge.list('criterion', ticket.acceptance_criteria, item.acceptance_criteria),
    labels: merge.list('label', ticket.labels, item.labels),
    files: merge.list('file', ticket.files, item.files),
    depends_on: merge.list('dependency', ticket.depends_on, links.depends_on),
    todos: mergeTodos(merge, ticket.todos, item.todos),
    route: links.route ?? ticket.route,
  };
  const changed = Object.entries(fields).filter(
    ([key, value]) => !isDeepStrictEqual(ticket[key as keyof Ticket], value),
  );
  if (isNew) Object.assign(ticket, fields);
  else update(ticket, Object.fromEntries(changed));

  for (const { path, note } of item.documents) {
    const ref = links.pathOf(path);
    const isMissing = !ticket.artifacts.some((artifact) => artifact.ref === ref);
    if (merge.isNew('document', ref) && isMissing) addArtifact(ticket, 'doc', ref, note);
  }
  for (const dependency of links.unresolved) {
    if (merge.isNew('unresolved', dependency)) addComment(ticket, `Dependency not resolved: ${dependency}`);
  }
  notePlan(ticket, item, links);
  passCoveredStages(ticket, item, links);
  if (merge.isNew('state', item.state) && !isDone(ticket)) {
    if (item.state === 'done') update(ticket, { status: 'done' });
    if (item.state === 'blocked') block(ticket, `marked as blocked in ${ticket.mapped_from}`);
  }
  ticket.mapped_values = merge.fingerprints;
  return merge.contested;
}

function mergeTodos(merge: Merge, current: Todo[], wanted: Todo[]): Todo[] {
  const [ours, theirs] = [byKey(current), byKey(wanted)];
  return merge.list('todo', [...ours.keys()], [...theirs.keys()]).map((key) => {
    const { text, done } = (ours.get(key) ?? theirs.get(key)) as Todo;
    const isNewlyTicked = Boolean(theirs.get(key)?.done) && merge.isNew('tick', key);
    return { text, done: done || isNewlyTicked };
  });
}

/** A checklist may say "Write tests" under every phase, so a repeated text gets a longer key. */
function byKey(todos: Todo[]): Map<string, Todo> {
  const keyed = new Map<string, Todo>();
  for (const todo of todos) {
    let key = todo.text;
    while (keyed.has(key)) key += '\n';
    keyed.set(key, todo);
  }
  return keyed;
}

function notePlan(ticket: Ticket, { plan }: WorkItem, { pathOf }: Links): void {
  if (!plan || plan.hash === ticket.plan_hash) return;
  const dependsOnPlan = isStage(ticket.stage) && stageNumber(ticket.stage) > stageNumber('design');
  if (ticket.plan_hash && dependsOnPlan) {
    ticket.stale = `plan changed: ${pathOf(plan.path)}`;
    log(ticket, ticket.stale);
  }
  ticket.plan_hash = plan.hash;
}

/** Moves a waiting ticket past the stages that need no work, but never past one that it was sent back to. */
function passCoveredStages(ticket: Ticket, { covers, skipsPlanning }: WorkItem, { pathOf }: Links): void {
  const { status } = ticket;
  if (ticket.blocked || !status.endsWith('-backlog')) return;
  while (isStage(ticket.stage) && !hasLeft(ticket, ticket.stage)) {
    const document = covers[ticket.stage];
    if (document) pass(ticket, `covered by ${pathOf(document)}`);
    else if (skipsPlanning && ticket.route === 'light' && isPlanning(ticket.stage))
      pass(ticket, SKIPPED_BECAUSE + skipsPlanning);
    else break;
  }
  ticket.status = status;
}
