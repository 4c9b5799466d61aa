import { join } from 'node:path';
import { readRaw, writeAtomic } from '../../base/files.ts';
import { withSection } from '../../base/marked-section.ts';
import { serial } from '../../base/serial.ts';
import { oneLine, progressBar } from '../../base/text.ts';
import type { Decision } from '../../documents/decisions.ts';
import { Documents } from '../../documents/documents.ts';
import { companionPaths } from '../../documents/feature.ts';
import { mermaidGraph } from '../../documents/mermaid.ts';
import { kebab, PLAN_FOLDER } from '../../documents/names.ts';
import { render } from '../../documents/templates.ts';
import { formatUsage } from '../../runs/describe.ts';
import { listRunSummaries } from '../../runs/summaries.ts';
import { QUESTION } from '../../tickets/blockers.ts';
import { isDone, isRunning, type Ticket } from '../../tickets/ticket.ts';
import { readActuals } from '../job/actuals.ts';
import { isReport, reportOn } from '../job/report-comment.ts';
import { REVIEW } from '../job/ticket-sync.ts';
import { FLEET, type FleetRepository } from '../repository.ts';
import { appendDecisions, decisionsOnFeature, decisionsOnTicket, type LoggedDecision } from './decision-log.ts';
import { type Entry, readJobHistory } from './job-history.ts';

const MARKERS = { start: 'lemnos: rewritten from here', end: 'lemnos: to here' };

/** On a ticket that was split. It is closed, though nothing of it landed. */
export const REPLACED = 'replaced';

/** The progress file and the decision log of one /auto_run. What a person adds to either stays. */
export class ProgressLog {
  readonly paths: [progress: string, decisions: string];
  readonly #repository: FleetRepository;
  readonly #file: string;
  readonly #ids: string[];
  readonly #inTurn = serial();
  readonly #evidence = new Map<string, Entry[]>();
  /** The tickets that were done when their journals were read, so that no update reads those again. */
  readonly #settled = new Set<string>();

  constructor(repository: FleetRepository, file: string, ids: string[]) {
    const feature = new Documents(repository.project.root).featureNames.find(({ path }) => path === file);
    const name = kebab(file.replace(/\.\w+$/, ''));
    const { progress, decisions } = feature
      ? companionPaths(feature.id)
      : { progress: `${PLAN_FOLDER}/progress_${name}.md`, decisions: `${PLAN_FOLDER}/decisions_${name}.md` };
    this.paths = [progress, decisions];
    this.#repository = repository;
    this.#file = file;
    this.#ids = ids;
  }

  /** Logs `decisions`, and what else was decided on the way to the tickets. */
  async begin(decisions: Decision[]): Promise<void> {
    const documents = new Documents(this.#repository.project.root);
    const feature = documents.features().find(({ path }) => path === this.#file);
    await this.#inTurn(() => this.#append([...decisions, ...(feature ? decisionsOnFeature(documents, feature) : [])]));
    await this.update();
  }

  /** Adds an entry, unless the log has one of that title. */
  decide(title: string, why: string): Promise<void> {
    return this.#inTurn(() => this.#append([{ title, why }]));
  }

  update(): Promise<void> {
    return this.#inTurn(async () => {
      const { project, store } = this.#repository;
      const tickets = this.#ids.map((id) => store.get(id)).filter(({ stage }) => stage);
      const [documents, runs] = [new Documents(project.root), listRunSummaries(store.root)];
      const decisions: LoggedDecision[] = [];
      for (const ticket of tickets.filter(({ id }) => !this.#settled.has(id))) {
        const history = readJobHistory(this.#repository, ticket.id, runs);
        this.#evidence.set(ticket.id, history.evidence);
        decisions.push(...decisionsOnTicket(documents, ticket, history));
        if (isDone(ticket)) this.#settled.add(ticket.id);
      }
      await this.#append(decisions);
      await this.#writeProgress(tickets);
    });
  }

  #append(decisions: LoggedDecision[]): Promise<void> {
    return appendDecisions(this.#repository.project.root, this.paths[1], this.#file, decisions);
  }

  async #writeProgress(tickets: Ticket[]): Promise<void> {
    const { project } = this.#repository;
    const counted = tickets.filter(({ labels }) => !labels.includes(REPLACED));
    const [done, total] = [counted.filter(isDone).length, counted.length];
    const body = render(project.root, 'templates/progress', {
      file: this.#file,
      bar: `${progressBar(done, total)} ${total ? Math.floor((100 * done) / total) : 0}% (${done}/${total})`,
      tickets: tickets.map((ticket) => describe(ticket, this.#evidence.get(ticket.id) ?? [])),
      graph: mermaidGraph(
        tickets.map(({ id, title, depends_on }) => ({ key: id, label: `${id} ${title}`, dependsOn: depends_on })),
      ),
    });
    const path = join(project.root, this.paths[0]);
    await writeAtomic(path, withSection(readRaw(path) ?? '', MARKERS, `\n${body}\n`));
  }
}

function describe(ticket: Ticket, journalled: Entry[]) {
  const { id, title, stage, comments, artifacts } = ticket;
  const spent = readActuals(comments);
  const remarks = comments
    .filter((comment) => comment.by === FLEET && !readActuals([comment]) && !isReport(comment))
    // The journals tell of the reviews in full. A teammate has only the ticket, where two stages may share a review.
    .filter(({ text }, at, all) => !text.startsWith(REVIEW) || (journalled.length === 0 && text !== all[at - 1]?.text))
    .map(({ ts, text }) => ({ at: ts ?? '', text }));
  const evidence = [
    ...[...journalled, ...remarks].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).map(({ text }) => text),
    ...artifacts.filter(({ kind }) => kind === 'git').map(({ ref }) => `landed as ${ref.slice(0, 12)}`),
  ];
  return {
    id,
    stage,
    evidence,
    report: reportOn(ticket),
    title: oneLine(title).replaceAll('|', '\\|'),
    state: stateOf(ticket),
    cost: spent ? formatUsage(spent) : '-',
  };
}

function stateOf(ticket: Ticket): string {
  if (ticket.labels.includes(REPLACED)) return 'replaced';
  if (isDone(ticket)) return 'done';
  if (ticket.blocker?.startsWith(QUESTION)) return 'waits for your answer';
  return ticket.blocked ? 'blocked' : isRunning(ticket) ? 'running' : 'waiting';
}
