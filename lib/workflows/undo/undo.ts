import { UsageError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { listed } from '../../base/text.ts';
import { decisionOn, readDecisions, recordDecisions } from '../../runs/decisions.ts';
import { findRun, isRunning } from '../../runs/history.ts';
import type { RunState } from '../../runs/state.ts';
import { lockTree } from '../launch.ts';
import { ASSIGNMENT } from '../orch/records.ts';
import { syncTicket } from '../orch/ticket.ts';
import { isSettled, latestTry } from '../orch/unfinished.ts';
import { planWorkflow } from '../plan/workflow.ts';
import { codeChanges, hasCodeChanges } from './code-changes.ts';
import { documentChanges, tamperingChanges, untickingOf } from './document-changes.ts';
import { type Reversal, reverse } from './revert.ts';
import type { TreeChanges } from './tree-changes.ts';
import { applyChanges, type Change, SavedRecord } from './versions.ts';

/** Before a run's id, it names the undo of that run. */
const UNDO_OF = 'undo-';

export interface Undone {
  runId: string;
  workflow: string;
  subject: string;
  /** `restored`: an undo was undone, and the run's changes are back. */
  outcome: 'undone' | 'restored';
  /** Written or deleted, from the project's root. */
  files: string[];
  /** What to give `undo` to take this back. */
  undoId: string;
  /** The latest other run that still stands and changed something. */
  previousRunId: string | null;
  notes: string[];
}

/**
 * Takes back the changes of one of `runs`, or an undo of them. Without a name, that is whichever last changed anything.
 * On a conflict nothing is changed. git's index and refs never are. After a kill, the same call does the rest.
 */
export async function undo(project: Project, runs: RunState[], name?: string): Promise<Undone> {
  const { root } = project;
  const release = lockTree(project);
  try {
    const run = name ? namedRun(root, runs, name) : latestRun(root, runs);
    if (isRunning(root, run.id))
      throw new UsageError('run-active', `Run ${run.id} is still going. Wait for it, or stop it first.`);
    const undos = finishedUndos(root, run.id);
    const record = (number: number) => new SavedRecord<Change[]>(root, run.id, `undo-${number}`);
    const previous = record(undos.length).read();
    const made = previous ? { changes: previous, notes: [] } : await changesOf(project, run);
    const reversal = await reverse(root, made.changes, previous ? undefined : untickingOf(run));
    const isRestoring = undos.length % 2 === 1;
    refuseConflicts(
      run,
      reversal,
      runs.filter((other) => other.startedAt > run.startedAt && stands(root, other)),
    );

    // An undo that was killed has saved what it set out to change, some of which needs no change any more.
    const paths = new Set(reversal.changes.map(({ path }) => path));
    const begun = record(undos.length + 1).read() ?? [];
    const changes = [...begun.filter(({ path }) => !paths.has(path)), ...reversal.changes];
    await record(undos.length + 1).write(changes);
    await recordDecisions(root, run.id, { undos: [...undos, new Date().toISOString()], undoing: 'files' });
    // The ticket is open for as long as any of the work is missing.
    const reopened = await ticketNotes(project, run);
    await applyChanges(root, reversal.changes);
    await recordDecisions(root, run.id, { undoing: 'ticket' });
    const notes = [...new Set(made.notes), ...reopened, ...(await ticketNotes(project, run))];
    await recordDecisions(root, run.id, { undoing: undefined });
    return {
      runId: run.id,
      workflow: run.start.workflow,
      subject: run.start.subject,
      outcome: isRestoring ? 'restored' : 'undone',
      files: changes.map(({ path }) => path),
      undoId: isRestoring ? run.id : UNDO_OF + run.id,
      previousRunId: runs.find((other) => other !== run && stands(root, other))?.id ?? null,
      notes,
    };
  } finally {
    release();
  }
}

function finishedUndos(root: string, runId: string): string[] {
  const { undos, undoing } = readDecisions(root, runId);
  return undoing ? undos.slice(0, -1) : undos;
}

/** Moves the ticket of an undone or restored /orch to where the runs that still stand leave its task. */
async function ticketNotes(project: Project, run: RunState): Promise<string[]> {
  const task = ASSIGNMENT.all(run)[0]?.task.path;
  if (!task) return [];
  const last = latestTry(project.root, task);
  return syncTicket(project, task, last !== undefined && isSettled(project.root, last));
}

async function changesOf(project: Project, run: RunState): Promise<TreeChanges> {
  const { changes, notes } = await codeChanges(project, run);
  const tampering = tamperingChanges(project.root, run).filter(
    ({ path }) => !changes.some((code) => code.path === path),
  );
  return { changes: [...changes, ...documentChanges(run), ...tampering], notes };
}

function namedRun(root: string, runs: RunState[], name: string): RunState {
  const namesUndo = name.startsWith(UNDO_OF);
  const { id } = findRun(root, namesUndo ? name.slice(UNDO_OF.length) : name);
  const run = runs.find((each) => each.id === id);
  if (!run)
    throw new UsageError(
      'not-undoable',
      `Run ${id} cannot be undone as a whole. To take back a ticket that the fleet landed, use \`lemnos fleet drop <ticket>\`.`,
    );
  const isUndone = finishedUndos(root, id).length % 2 === 1;
  if (isUndone && !namesUndo)
    throw new UsageError(
      'undone-already',
      `Run ${id} is undone already. \`lemnos undo ${UNDO_OF}${id}\` brings it back.`,
    );
  if (namesUndo && !isUndone)
    throw new UsageError('not-undone', `Run ${id} is not undone, so there is nothing to bring back.`);
  return requireRecord(root, run);
}

function latestRun(root: string, runs: RunState[]): RunState {
  const changedAt = (run: RunState) =>
    readDecisions(root, run.id).undos.at(-1) ?? run.turns.at(-1)?.startedAt ?? run.startedAt;
  const latest = runs
    .toSorted((a, b) => changedAt(b).localeCompare(changedAt(a)))
    .find((run) => changedAnything(root, run));
  if (!latest)
    throw new UsageError(
      'nothing-to-undo',
      'No run has changed a file here, so there is nothing to undo. For a ticket that the fleet landed, use `lemnos fleet drop <ticket>`.',
    );
  return requireRecord(root, latest);
}

function requireRecord(root: string, run: RunState): RunState {
  if (hasRecord(root, run)) return run;
  const files = writtenByOlderRelease(run);
  throw files.length
    ? new UsageError(
        'not-undoable',
        `An older Lemnos ran ${run.id}, and kept no record to undo it from. Restore ${listed(files)} by hand.`,
      )
    : new UsageError('nothing-to-undo', `Run ${run.id} changed no code and no document, so there is nothing to undo.`);
}

function hasRecord(root: string, run: RunState): boolean {
  return documentChanges(run).length > 0 || hasCodeChanges(root, run);
}

/** Older releases replaced a plan without a record of its new text. */
function writtenByOlderRelease({ start, result }: RunState): string[] {
  return (start.workflow === planWorkflow.name && result?.files) || [];
}

function changedAnything(root: string, run: RunState): boolean {
  return hasRecord(root, run) || writtenByOlderRelease(run).length > 0;
}

function stands(root: string, run: RunState): boolean {
  return decisionOn(root, run.id) !== 'undone' && changedAnything(root, run);
}

function refuseConflicts(run: RunState, { changes, conflicts }: Reversal, later: RunState[]): void {
  if (conflicts.length) {
    const culprit = later.find(({ result }) => result?.files.some((file) => conflicts.includes(file)));
    const remedy = culprit
      ? `Undo the later run first: \`lemnos undo ${culprit.id}\`.`
      : 'Take those edits back first, or do the rest by hand.';
    throw new UsageError(
      'conflict',
      `Nothing was changed, because later edits to ${listed(conflicts)} conflict with undoing ${run.id}. ${remedy}`,
    );
  }
  const dependent = later.find(({ start }) => changes.some(({ path, after }) => path === start.subject && !after));
  if (dependent)
    throw new UsageError(
      'conflict',
      `Nothing was changed, because a later run rests on ${dependent.start.subject}. Undo that first: \`lemnos undo ${dependent.id}\`.`,
    );
}
