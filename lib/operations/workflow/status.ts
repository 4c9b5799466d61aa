import * as z from 'zod';
import { progressBar, table, truncate } from '../../base/text.ts';
import type { Overview, Progress, TaskOverview } from '../../queries/overview.ts';
import { projectStatus } from '../../queries/status.ts';
import { formatScore, formatUsage } from '../../runs/describe.ts';
import { defineOperation, type FormatCommand } from '../operation.ts';

export const status = defineOperation({
  name: 'workflow_status',
  command: 'status',
  description: 'Show every feature and task with its state, score and dependencies, and the latest runs.',
  input: z.object({ mermaid: z.boolean().default(false).describe('print the dependency graph as Mermaid') }),
  handler: (_, { project }) => projectStatus(project),
  present: (output, { mermaid }, formatCommand) => (mermaid ? output.mermaid : presentOverview(output, formatCommand)),
});

function presentOverview({ features, tasks, runs, warnings }: Overview, formatCommand: FormatCommand): string {
  const ids = new Map(tasks.map(({ path, id }) => [path, id]));
  const taskRow = (task: TaskOverview) => [
    `${task.feature ? '  ' : ''}${task.id}`,
    truncate(task.title, 40),
    task.state,
    scores(task),
    bar(task.progress),
    task.dependsOn.map((path) => ids.get(path)).join(', '),
  ];
  const rows = [
    ...features.flatMap(({ id, path, title, state, progress }) => [
      [id, truncate(title, 40), state, '', bar(progress)],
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
  return [
    rows.length
      ? table([['ID', 'TITLE', 'STATE', 'SCORE', 'PROGRESS', 'DEPENDS ON'], ...rows])
      : `No tasks yet. Write one with ${formatCommand(['task'])} <what you want>.`,
    runRows.length ? table([['RUN', 'STATUS', 'COST', 'ABOUT'], ...runRows]) : '',
    warnings.map((warning) => `warning: ${warning}`).join('\n'),
  ]
    .filter(Boolean)
    .join('\n\n');
}

function scores({ plan, score, codeScore }: TaskOverview): string {
  const planScore = score === null ? plan && 'unscored' : `plan ${formatScore(score)}`;
  return [planScore, codeScore !== null && `code ${formatScore(codeScore)}`].filter(Boolean).join(', ') || '-';
}

function bar({ done, total }: Progress): string {
  return `${progressBar(done, total)} ${total ? `${done}/${total}` : ''}`.trimEnd();
}
