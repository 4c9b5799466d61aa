import { posix } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { cleanText } from '../../base/files.ts';
import type { Documents } from '../../documents/documents.ts';
import { Markdown } from '../../documents/markdown.ts';
import { FEATURE_FOLDER, OLD_TASK_FOLDER, PLAN_FOLDER, TASK_FOLDER } from '../../documents/names.ts';
import { pickOne } from '../../documents/references.ts';
import { outlineChecklist } from './from-checklist.ts';
import { outlineFeature, outlinePlan, outlineTask } from './from-documents.ts';
import { fencedBacklog, looksLikeBacklog, outlineHepha } from './from-hepha.ts';
import type { Outline } from './outline.ts';

/** Reads a file by its path, or a task or feature by its id or slug. */
export function readOutline(documents: Documents, name: string, directory?: string, force = false): Outline {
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
    `${path} is not a task, plan or feature, nor a backlog of hepha, spec-kit, OpenSpec or Kiro. ` +
      'Turn it into a task with /auto_task.',
  );
}

function outlineOtherFile(documents: Documents, path: string, force: boolean): Outline | undefined {
  if (!/\.md$/i.test(path)) {
    const data = cleanText(documents.readRaw(path) ?? '');
    return looksLikeBacklog(data) ? outlineHepha(path, data) : undefined;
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
