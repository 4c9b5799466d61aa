import { posix } from 'node:path';
import * as z from 'zod';
import {
  type FormatCommand,
  listed,
  oneLine,
  paragraphs,
  plural,
  progressBar,
  table,
  truncate,
} from '../../base/text.ts';
import { parseName } from '../../documents/names.ts';
import type { Overview, TaskOverview } from '../../queries/overview.ts';
import type { WaitingQuestions } from '../../queries/questions.ts';
import { isFinished, type Progress } from '../../queries/standing.ts';
import { projectStatus } from '../../queries/status.ts';
import { formatScore, formatUsage } from '../../runs/describe.ts';
import { defineOperation } from '../operation.ts';

export const status = defineOperation({
  name: 'workflow_status',
  command: 'status',
  description: 'Show every feature and task with its state, score and dependencies, and the latest runs.',
  input: z.object({ mermaid: z.boolean().default(false).describe('print the dependency graph as Mermaid') }),
  handler: (_, { project }) => projectStatus(project),
  present: (output, { mermaid }, formatCommand) => (mermaid ? output.mermaid : presentOverview(output, formatCommand)),
});

function presentOverview(overview: Overview, formatCommand: FormatCommand): string {
  const { features, tasks, questions, archived, runs, warnings } = overview;
  const taskRow = (task: TaskOverview) => [
    `${task.feature ? '  ' : ''}${task.id}`,
    truncate(task.title, 40),
    task.attention ?? task.state,
    scores(task),
    bar(task.progress),
    task.dependsOn.map(idOf).join(', '),
  ];
  const rows = [
    ...features.flatMap(({ id, path, title, state, attention, progress }) => [
      [id, truncate(title, 40), attention ?? state, '', bar(progress)],
      ...tasks.filter(({ feature }) => feature === path).map(taskRow),
    ]),
    ...tasks.filter(({ feature }) => !feature).map(taskRow),
  ];
  const runRows = runs.map((run) => [
    run.runId,
    run.status === 'running' ? `running: ${run.phase}` : (run.decision ?? run.status),
    formatUsage(run),
    truncate(run.subject, 40),
  ]);
  return paragraphs(
    rows.length
      ? table([['ID', 'TITLE', 'STATE', 'SCORE', 'PROGRESS', 'DEPENDS ON'], ...rows])
      : `No tasks ${archived ? 'are open' : 'yet'}. Write one with ${formatCommand(['task'])} <what you want>.`,
    archived ? `${plural(archived, 'document')} archived.` : '',
    advice(tasks, formatCommand).join('\n'),
    presentQuestions(questions, formatCommand),
    runRows.length ? table([['RUN', 'STATUS', 'COST', 'ABOUT'], ...runRows]) : '',
    warnings.map((warning) => `warning: ${warning}`).join('\n'),
  );
}

export function presentQuestions(waiting: WaitingQuestions[], formatCommand: FormatCommand): string {
  const blocks = waiting.map(({ name, subject, questions }) => [
    `${truncate(subject, 60)} waits for ${formatCommand(['answer', '<text>', '--run', name])}`,
    ...questions.map(({ text }) => `  ${truncate(oneLine(text), 300)}`),
  ]);
  return blocks.flat().join('\n');
}

/** What to type about the tasks whose tickets need a person. */
function advice(tasks: TaskOverview[], formatCommand: FormatCommand): string[] {
  const line = (which: (task: TaskOverview) => boolean, words: string, command: string[]) => {
    const ids = tasks.filter(which).map(({ id, ticket }) => `${id} (${ticket})`);
    return ids.length ? [`${words}: ${listed(ids)}. Next: ${formatCommand(command)}`] : [];
  };
  const isStillOpen = (task: TaskOverview) => isFinished(task) && task.ticket !== null && task.ticketStatus !== 'done';
  return [
    ...line(({ attention }) => attention === 'blocked', 'Blocked', ['fleet', 'status']),
    ...line(({ attention }) => attention === 'landed', 'Landed, and not in your branch', ['fleet', 'accept']),
    ...line(isStillOpen, 'Finished, with a ticket that the fleet would still take', [
      'ticket',
      'update',
      '<ticket>',
      '--status',
      'done',
    ]),
  ];
}

/** The id in a task's file name, which serves for an archived task too. */
function idOf(path: string): string {
  const { id, stem } = parseName(posix.dirname(path), posix.basename(path));
  return id ?? stem;
}

function scores({ plan, score, codeScore }: TaskOverview): string {
  const planScore = score === null ? plan && 'unscored' : `plan ${formatScore(score)}`;
  return [planScore, codeScore !== null && `code ${formatScore(codeScore)}`].filter(Boolean).join(', ') || '-';
}

function bar({ done, total }: Progress): string {
  return total ? `${progressBar(done, total)} ${done}/${total}` : '-';
}
