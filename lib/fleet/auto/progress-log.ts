import { join } from 'node:path';
import { readText, writeAtomic } from '../../base/files.ts';
import { withSection } from '../../base/marked-section.ts';
import { oneLine, progressBar, today } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import { companionPaths } from '../../documents/feature.ts';
import { mermaidGraph } from '../../documents/mermaid.ts';
import { kebab, PLAN_FOLDER } from '../../documents/names.ts';
import { render } from '../../documents/templates.ts';
import { formatUsage } from '../../runs/describe.ts';
import { isDone, isRunning, type Ticket } from '../../tickets/ticket.ts';
import { readActuals } from '../job/actuals.ts';
import { isReport, reportOn } from '../job/report-comment.ts';
import { QUESTION } from '../job/waiting.ts';
import { FLEET, type FleetRepository } from '../repository.ts';

const MARKERS = { start: 'lemnos: rewritten from here', end: 'lemnos: to here' };

/** On a ticket that was split. It is closed, though nothing of it landed. */
export const REPLACED = 'replaced';

/** The progress file and the decision log of one /auto_run. What a person adds to either stays. */
export class ProgressLog {
  readonly paths: [progress: string, decisions: string];
  readonly #repository: FleetRepository;
  readonly #file: string;
  readonly #ids: string[];
  #writing: Promise<void> = Promise.resolve();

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

  /** Logs what was decided on the way to the tickets. */
  async begin(): Promise<void> {
    const documents = new Documents(this.#repository.project.root);
    const feature = documents.features().find(({ path }) => path === this.#file);
    if (feature) {
      const rule = 'Research is done for a new library, an architecture change or more than two real options.';
      await this.decide(
        feature.research ? 'Research the feature' : 'No research for the feature',
        `${rule} ${feature.research ? `See ${feature.research}.` : ''}`,
      );
      for (const task of documents.tasksOf(feature).filter(({ needsResearch }) => needsResearch)) {
        await this.decide(`Research task ${task.id}`, `${task.path} says why.`);
      }
    }
    await this.decide('Work from these tickets', `${this.#file} became ${this.#ids.join(', ')}.`);
    await this.update();
  }

  /** Adds an entry, unless the log has one of that title. */
  async decide(title: string, why: string): Promise<void> {
    const { root } = this.#repository.project;
    const path = join(root, this.paths[1]);
    const log = readText(path) ?? `# Decisions: ${this.#file}\n`;
    if (log.includes(`: ${title}\n`)) return;
    const number = String(1 + (log.match(/^### Decision #/gm)?.length ?? 0));
    await writeAtomic(path, `${log}\n${render(root, 'templates/decision', { number, title, why, date: today() })}`);
  }

  update(): Promise<void> {
    this.#writing = this.#writing.then(() => this.#writeProgress());
    return this.#writing;
  }

  async #writeProgress(): Promise<void> {
    const { project, store } = this.#repository;
    const tickets = this.#ids.map((id) => store.get(id)).filter(({ stage }) => stage);
    const counted = tickets.filter(({ labels }) => !labels.includes(REPLACED));
    const [done, total] = [counted.filter(isDone).length, counted.length];
    const body = render(project.root, 'templates/progress', {
      file: this.#file,
      bar: `${progressBar(done, total)} ${total ? Math.floor((100 * done) / total) : 0}% (${done}/${total})`,
      tickets: tickets.map(describe),
      graph: mermaidGraph(
        tickets.map(({ id, title, depends_on }) => ({ key: id, label: `${id} ${title}`, dependsOn: depends_on })),
      ),
    });
    const path = join(project.root, this.paths[0]);
    await writeAtomic(path, withSection(readText(path) ?? '', MARKERS, `\n${body}\n`));
  }
}

function describe(ticket: Ticket) {
  const { id, title, stage, comments, artifacts } = ticket;
  const spent = readActuals(comments);
  const evidence = [
    ...comments
      .filter((comment) => comment.by === FLEET && !readActuals([comment]) && !isReport(comment))
      .map(({ text }) => text),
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
