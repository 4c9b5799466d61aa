import * as z from 'zod';
import { type FormatCommand, paragraphs, table } from '../../base/text.ts';
import { acceptTicket } from '../../fleet/merge-queue/accept-ticket.ts';
import { INTEGRATION_BRANCH, openRepository } from '../../fleet/repository.ts';
import { findShortfall } from '../../queries/shortfalls.ts';
import { registrationOf } from '../../registry.ts';
import { formatScore, labelledRows, stillOpen } from '../../runs/describe.ts';
import { listRuns } from '../../runs/history.ts';
import { openStore } from '../../tickets/store.ts';
import { type Accepted, acceptWork } from '../../workflows/orch/accept.ts';
import { type Undone, undo as undoRun } from '../../workflows/undo/undo.ts';
import { checkFlags, withWorkers } from '../fleet/temporal.ts';
import { defineOperation } from '../operation.ts';
import { ticketProject } from '../ticket-project.ts';

export const accept = defineOperation({
  name: 'workflow_accept',
  command: 'accept',
  description: "Take work that fell short as it is. This is a person's decision: call it only on their word.",
  input: z.object({
    task: z.string().optional().describe('a task or a blocked ticket; else the only one that fell short'),
    project: ticketProject,
    ...checkFlags,
  }),
  positional: ['task'],
  async handler({ task, project: name, ...flags }, { project, directory, signal, warn }) {
    const store = openStore(project, { name, warn });
    const shortfall = findShortfall(project, store, task, directory);
    if ('run' in shortfall) return acceptWork(project, shortfall.run);
    const repository = { ...(await openRepository(project)), store };
    return withWorkers(repository, flags, (workers) => acceptTicket(repository, shortfall.ticket, signal, workers));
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

function presentAccepted(
  { subject, runId, score, files, issues, commit, notes }: Accepted,
  _: unknown,
  formatCommand: FormatCommand,
): string {
  const landing = commit
    ? [
        ['Commit', `${commit.slice(0, 12)}, on ${INTEGRATION_BRANCH}`],
        ['Next', formatCommand(['fleet', 'accept'])],
      ]
    : [];
  const standing = score === null ? '' : ` Its last score was ${formatScore(score)}.`;
  return paragraphs(
    `Accepted the work on ${subject} by your decision. That is recorded as a decision, and not as a pass.${standing}`,
    stillOpen(issues),
    notes.join('\n'),
    table([...labelledRows('Files', files), ['Run', runId], ...landing]),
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
      ...labelledRows('Files', files),
      ['Run', runId],
      [isUndone ? 'Redo' : 'Undo', formatCommand(['undo', undoId])],
      ...(isUndone && previousRunId ? [['Undo more', formatCommand(['undo', previousRunId])]] : []),
    ]),
  );
}
