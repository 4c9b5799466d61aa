// Brings what has landed into a job's worktree. A kill, or a change of worker, may leave the files in any state, so
// the merge is always made afresh from commits, and from the one tree that holds the agent's resolution.
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { LemnosError } from '../../base/errors.ts';
import { outputTail } from '../../base/text.ts';
import { requireUnrefused, runCheck } from '../../evidence/run-check.ts';
import { mergeWithoutCommit } from '../../repo/commits.ts';
import { DEPENDENCY_FILE } from '../../repo/detect-setup.ts';
import { fromDirectory } from '../../repo/diff.ts';
import { git, nulSeparated } from '../../repo/git.ts';
import { mergeLists } from '../../repo/list-merge.ts';
import { regenerateCommand } from '../../repo/lockfiles.ts';
import { checkOutTree } from '../../repo/tree-edits.ts';
import { InvalidReply } from '../../runs/agent-step.ts';
import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import { taskSource } from '../../workflows/background.ts';
import type { Rejection } from '../merge-queue/rejection.ts';
import type { Repository } from '../repository.ts';
import type { Job } from './job.ts';
import { guardTurn } from './stage-turns.ts';

const MAX_CONFLICTS = 40;
const MARKER = /^(?:<{7}|>{7})(?: |\r?$)/m;

export const RESOLVE_STEP = 'resolve-conflict';

/** The worktree as the agent left it, and the files in it that the agent was to resolve. */
export const RESOLVED = new Key<{ tree: string; files: string[] }>('resolved');

export interface Merge extends Job, Pick<Repository, 'identity'> {
  rejection: Rejection;
}

/** Leaves the worktree's branch at a merge of the job's work and what has landed, with its packages installed. */
export async function mergeLanded(run: Run, merge: Merge): Promise<void> {
  const { spec, workspace, rejection } = merge;
  const { top } = workspace.checkout;
  const { work, onto } = rejection;
  const changed = await changedBetween(top, `${onto}...${work}`);
  const forAgent = (conflicts: string[]) => conflicts.filter((file) => !regenerateCommand(file, changed));

  if (!run.recall(RESOLVED)) {
    const hasReplied = holdsResolution(run);
    const files = forAgent(hasReplied ? rejection.conflicts : await startMerge(merge));
    if (!hasReplied) requireResolvable(top, files);
    if (files.length) await askToResolve(run, merge, files);
    run.record(RESOLVED, { tree: (await workspace.changesSince(work)).to, files });
  }

  // Only the conflicting files are taken from the agent.
  const conflicts = await startMerge(merge);
  const { tree, files = [] } = run.recall(RESOLVED) ?? {};
  if (tree) await takeFrom(top, tree, files);
  for (const file of conflicts.filter((each) => !files.includes(each))) {
    await takeFrom(top, onto, [file]);
    await regenerate(run, top, file, regenerateCommand(file, changed));
  }
  const message = `wip(${spec.ticket.id}): merge what has landed`;
  const commit = await workspace.advance(await git(top, ['write-tree']), [work, onto], message);
  if ((await changedBetween(top, `${work}..${commit}`)).some((file) => DEPENDENCY_FILE.test(file)))
    await workspace.setUp(run.signal);
}

/** Whether the files hold an agent's finished turn that is not recorded yet, and must not be paid for again. */
export function holdsResolution(run: Run): boolean {
  const turn = run.turnsOf({ step: RESOLVE_STEP }).at(-1);
  return turn?.reply !== undefined && turn.problem === undefined && !run.recall(RESOLVED);
}

/** Puts the branch and the files back at the reviewed work. Documents and all else that was copied in stay. */
export async function undoMerge({ workspace, rejection: { work } }: Merge): Promise<void> {
  const { to: now, ignoring } = await workspace.changesSince(work);
  await checkOutTree(workspace.checkout, { from: now, to: work, ignoring });
  await git(workspace.checkout.top, ['reset', '--quiet', work]);
}

/** Returns the files that conflict. */
async function startMerge(merge: Merge): Promise<string[]> {
  const { top } = merge.workspace.checkout;
  await undoMerge(merge);
  return mergeLists(top, await mergeWithoutCommit(top, merge.rejection.onto, merge.identity));
}

function requireResolvable(top: string, files: string[]): void {
  if (files.length > MAX_CONFLICTS)
    throw new LemnosError('conflict', `That is over the ${MAX_CONFLICTS} that an agent may repair.`);
  // Nothing would show whether an agent had resolved it.
  const unmarked = files.find((file) => !hasMarkers(join(top, file)));
  if (unmarked)
    throw new LemnosError('conflict', `${unmarked} is binary, or was deleted on one side, so a person must choose.`);
}

function askToResolve(run: Run, merge: Merge, files: string[]): Promise<void> {
  const { spec, workspace, rejection } = merge;
  const { checkout } = workspace;
  return run.ask(RESOLVE_STEP, {
    role: 'coder',
    access: 'write',
    async prompt() {
      const documents = run.documents();
      const range = `${rejection.work}..${rejection.onto}`;
      return run.render('templates/resolve-conflict', {
        task: taskSource(documents.findTask(spec.task.path), documents),
        files: files.map((file) => fromDirectory(checkout, file)),
        landed: await git(checkout.top, ['log', '--format=- %s', '--max-count=20', range]),
        checks: spec.checks,
      });
    },
    reply() {
      const unresolved = files.filter((file) => hasMarkers(join(checkout.top, file)));
      if (unresolved.length) throw new InvalidReply(`Conflict markers remain in ${unresolved.join(', ')}.`);
    },
    guard: () => guardTurn(run, merge),
  });
}

async function regenerate({ project, signal }: Run, top: string, file: string, command: string | undefined) {
  if (!command) throw new LemnosError('conflict', `${file} conflicts too, and was not resolved.`);
  const options = { installs: true, cwd: dirname(join(top, file)) };
  const { passed, output, refusal } = await runCheck(project, { command, gates: true }, signal, options);
  requireUnrefused(command, { refusal });
  if (!passed) throw new LemnosError('conflict', `\`${command}\` could not regenerate ${file}: ${outputTail(output)}`);
  await git(top, ['update-index', '--', file]);
}

/** Makes the files, and their entries in the index, as they are in `source`. One that it lacks is deleted. */
async function takeFrom(top: string, source: string, files: string[]): Promise<void> {
  if (files.length === 0) return;
  await git(top, ['update-index', '--add', '--remove', '--', ...files]);
  await git(top, ['--literal-pathspecs', 'restore', `--source=${source}`, '--staged', '--worktree', '--', ...files]);
}

async function changedBetween(top: string, range: string): Promise<string[]> {
  return nulSeparated(await git(top, ['diff', '--name-only', '--no-renames', '--no-relative', '-z', range, '--']));
}

function hasMarkers(path: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.isFile() ?? false) && MARKER.test(readFileSync(path, 'utf8'));
}
