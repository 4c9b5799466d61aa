import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import { table } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import { registrationOf } from '../../registry.ts';
import { formatIssue, formatScore } from '../../runs/describe.ts';
import { listRuns } from '../../runs/history.ts';
import { type Accepted, acceptableRuns, acceptWork } from '../../workflows/orch/accept.ts';
import { type Undone, undo as undoRun } from '../../workflows/undo/undo.ts';
import { defineOperation, type FormatCommand } from '../operation.ts';

export const accept = defineOperation({
  name: 'workflow_accept',
  command: 'accept',
  description: "Take work that fell short as it is. This is a person's decision: call it only on their word.",
  input: z.object({ task: z.string().optional().describe('its path, id or slug; else the only one that fell short') }),
  positional: ['task'],
  handler({ task }, { project, directory }) {
    const documents = new Documents(project.root);
    const path = task && documents.findTask(task, directory).path;
    const runs = acceptableRuns(project.root).filter(({ start }) => !path || start.subject === path);
    const [run] = runs;
    if (!run)
      throw new UsageError(
        'nothing-to-accept',
        `${path || 'This project'} has no work that fell short, so there is nothing to accept. \`lemnos status\` shows where each task stands.`,
      );
    if (runs.length > 1)
      throw new UsageError(
        'ambiguous-task',
        `Several tasks fell short. Name one: ${runs.map(({ start }) => documents.shortName(start.subject)).join(', ')}.`,
      );
    return acceptWork(project, run);
  },
  present: presentAccepted,
});

export const undo = defineOperation({
  name: 'workflow_undo',
  command: 'undo',
  description: "Take back one run's changes, and keep every other edit. An undo can be undone.",
  input: z.object({
    run: z.string().optional().describe('its id, or part of it; else the latest run or undo that changed a file'),
  }),
  positional: ['run'],
  handler({ run }, { project }) {
    const inThisTree = listRuns(project.root).filter((each) => registrationOf(each).resume === 'here');
    return undoRun(project, inThisTree, run);
  },
  present: presentUndone,
});

function presentAccepted({ subject, runId, score, files, issues, notes }: Accepted): string {
  const standing = score === null ? '' : `, at ${formatScore(score)}`;
  return paragraphs(
    `Accepted the work on ${subject} by your decision. It fell short of the gate${standing}, and is recorded so.`,
    issues.length > 0 && `Still open:\n${issues.map((issue) => `- ${formatIssue(issue)}`).join('\n')}`,
    notes.join('\n'),
    table([...fileRows(files), ['Run', runId]]),
  );
}

function presentUndone(undone: Undone, _: unknown, formatCommand: FormatCommand): string {
  const { outcome, workflow, subject, runId, files, undoId, previousRunId, notes } = undone;
  const what = `the changes of ${formatCommand([workflow])} on ${subject}`;
  const isUndone = outcome === 'undone';
  return paragraphs(
    `${isUndone ? 'Undid' : 'Brought back'} ${what}.${files.length ? '' : ' No file needed a change for that.'}`,
    notes.join('\n'),
    table([
      ...fileRows(files),
      ['Run', runId],
      [isUndone ? 'Redo' : 'Undo', formatCommand(['undo', undoId])],
      ...(isUndone && previousRunId ? [['Undo more', formatCommand(['undo', previousRunId])]] : []),
    ]),
  );
}

function fileRows(files: string[]): string[][] {
  return files.map((file, index) => [index ? '' : 'Files', file]);
}

function paragraphs(...parts: (string | false)[]): string {
  return parts.filter(Boolean).join('\n\n');
}
