import { UsageError } from '../../base/errors.ts';
import { Documents } from '../../documents/documents.ts';
import type { RunResult } from '../../runs/events.ts';
import { rolesOf } from '../../workflows/commands.ts';
import { makeRequest } from '../../workflows/request.ts';
import { type ReviseInput, reviseWorkflow } from '../../workflows/revise.ts';
import type { Context } from '../operation.ts';
import { startRun } from './running.ts';

/** Starts the run behind `task <name> --revise` and `feature <name> --revise`. */
export function startRevision(
  kind: ReviseInput['kind'],
  { name = '', revise, budgetUsd }: { name?: string; revise: string; budgetUsd?: number },
  context: Context,
): Promise<RunResult> {
  const { project, directory } = context;
  const documents = new Documents(project.root);
  const [only, other] = kind === 'task' ? documents.taskNames : documents.featureNames;
  const wanted = name.trim() || (other ? undefined : only?.path);
  if (!wanted)
    throw new UsageError('bad-arguments', `Name the ${kind} to revise before --revise: its path, id or slug.`);
  const { path } = kind === 'task' ? documents.findTask(wanted, directory) : documents.findFeature(wanted, directory);
  const input = { kind, path, wish: makeRequest(revise).text };
  // A task's architect is the one that /auto_plan names.
  const roles = {
    ...(kind === 'task' && rolesOf(project.root, 'auto_plan')),
    ...rolesOf(project.root, `auto_${kind}`),
  };
  return startRun(reviseWorkflow, { subject: path, input, roles, budgetUsd }, context);
}
