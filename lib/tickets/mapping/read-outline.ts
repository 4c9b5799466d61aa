import { join, posix, resolve } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { portablePath, readText } from '../../base/files.ts';
import type { Documents } from '../../documents/documents.ts';
import { Markdown } from '../../documents/markdown.ts';
import { FEATURE_FOLDER, OLD_TASK_FOLDER, PLAN_FOLDER, TASK_FOLDER } from '../../documents/names.ts';
import { pickOne } from '../../documents/references.ts';
import { outlineBacklogMd } from './from-backlog-md.ts';
import { isBeads, outlineBeads } from './from-beads.ts';
import { outlineChecklist } from './from-checklist.ts';
import { outlineFeature, outlinePlan, outlineTask } from './from-documents.ts';
import { fencedBacklog, isHephaBacklog, outlineHepha } from './from-hepha.ts';
import { isTaskMaster, outlineTaskMaster } from './from-task-master.ts';
import type { Outline } from './outline.ts';

/** Larger than a document's limit, since one such file holds a project's whole history. */
export const MAX_DATA_BYTES = 16 * 1024 * 1024;

/** Reads a file or a folder of Backlog.md by its path, or a task or feature by its id or slug. */
export function readOutline(documents: Documents, name: string, directory?: string, force = false): Outline {
  const [ofFolder] = [directory ?? documents.root, documents.root]
    .map((base) => portablePath(documents.root, resolve(base, name)))
    .flatMap((path) => (name.length < 1024 && !path.startsWith('..') && outlineBacklogMd(documents, path)) || []);
  if (ofFolder) return ofFolder;

  const named = [...documents.taskNames, ...documents.featureNames];
  const path = documents.locate(name, directory) ?? pickOne(named, name, 'document', 'Give the path of a file.').path;
  const folder = posix.dirname(path);
  if (folder === FEATURE_FOLDER) return outlineFeature(documents, documents.findFeature(path), force);
  if (folder === PLAN_FOLDER) return outlinePlan(documents, path, force);
  if (folder === TASK_FOLDER || folder === OLD_TASK_FOLDER)
    return outlineTask(documents, documents.findTask(path), force);

  const outline = outlineOtherFile(documents, path, force);
  if (outline) return outline;
  throw new UsageError(
    'unknown-format',
    `${path} is not a task, plan or feature, nor a backlog of hepha, spec-kit, OpenSpec, Kiro, Task Master, Backlog.md or beads. ` +
      'Turn it into a task with /auto_task.',
  );
}

function outlineOtherFile(documents: Documents, path: string, force: boolean): Outline | undefined {
  if (!/\.md$/i.test(path)) {
    const data = readText(join(documents.root, path), MAX_DATA_BYTES) ?? '';
    if (isBeads(path, data)) return outlineBeads(path, data);
    if (isTaskMaster(path, data)) return outlineTaskMaster(path, data);
    return isHephaBacklog(data) ? outlineHepha(path, data) : undefined;
  }
  // From version 2, hepha generates backlog.md from the JSON beside it.
  const json = path.replace(/backlog\.md$/i, 'backlog.json');
  if (json !== path && documents.exists(json)) return outlineOtherFile(documents, json, force);

  const markdown = new Markdown(documents.read(path) ?? '');
  if (markdown.section('Problem Statement') && markdown.section('Requirements')) {
    return outlineTask(documents, documents.findTask(path), force);
  }
  // In a tasks.md, a fenced `tasks:` is only an example.
  const block = /(^|\/)tasks\.md$/i.test(path) ? undefined : fencedBacklog(markdown);
  return block ? outlineHepha(path, block, markdown.field('Requirement')) : outlineChecklist(documents, path, markdown);
}
