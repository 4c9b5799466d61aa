import { posix } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import type { Documents } from '../../documents/documents.ts';
import { PLAN_FOLDER } from '../../documents/names.ts';
import { matchExactly } from '../../documents/references.ts';
import type { Task } from '../../documents/task.ts';

/** Sorts out `[plan] [coder] [reviewer]`, each of which may be left out. */
export function readOrchWords(words: string[], task: Task, documents: Documents, directory: string) {
  const [first = '', ...rest] = words;
  const file = documents.locate(first, directory);
  const namesTask = !file && !first.includes('/') && matchExactly([task], first).length > 0;
  const looksLikePlan = (file ?? first).includes(`${PLAN_FOLDER}/`) || /plan.*\.md$/i.test(posix.basename(first));
  if (!namesTask && !looksLikePlan && words.length < 3) return { coder: words[0], reviewer: words[1] };
  if (!namesTask && !(file && /\.md$/i.test(file))) {
    throw new UsageError('no-plan', `There is no plan at ${first}. Leave it out to use ${documents.planPath(task)}.`);
  }
  return { plan: file, coder: rest[0], reviewer: rest[1] };
}
