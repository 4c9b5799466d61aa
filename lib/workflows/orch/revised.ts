import { splitFrontMatter } from '../../base/front-matter.ts';
import type { Project } from '../../base/project.ts';
import { Documents } from '../../documents/documents.ts';
import { contentHash } from '../../documents/plan.ts';
import type { RunState } from '../../runs/state.ts';
import { trustedReader } from '../../runs/tampering.ts';
import type { Source } from '../background.ts';
import { addedToTask } from './guidance.ts';
import { ASSIGNMENT, REVISED_PLAN } from './records.ts';

/** Whether the user has changed the task, the plan or the architecture since a run, which outdates its verdict. */
export function isRevisedSince({ root }: Project, run: RunState): boolean {
  const assignment = ASSIGNMENT.in(run);
  if (!assignment) return false;
  const documents = new Documents(root, trustedReader(root, run));
  const now = ({ path }: Source) => documents.orNothing(path, () => documents.read(path)) ?? '';
  const revised = REVISED_PLAN.all(run).findLast(Boolean);
  const plan = revised
    ? { path: revised.path, text: splitFrontMatter(revised.text, revised.path).body }
    : assignment.plan;
  const task = { ...assignment.task, text: [assignment.task.text, ...addedToTask(root, run)].join('\n') };
  return [task, plan, assignment.architecture].some(
    (source) => source && contentHash(now(source)) !== contentHash(source.text),
  );
}
