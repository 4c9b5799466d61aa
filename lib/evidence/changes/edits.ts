import type { Change } from './changes.ts';
import { type Hunk, undoHunks } from './hunks.ts';
import { joinInlineTests, splitInlineTests } from './inline-tests.ts';

/** One file of a tree, set to a blob or to a text. With neither, the file is removed. A later edit of a path wins. */
export interface Edit {
  path: string;
  mode?: string;
  blob?: string;
  text?: string;
}

/** Puts the file back as it was, under the name that it had. */
export function restore({ before, after }: Change): Edit[] {
  return [...(after ? [{ path: after.path }] : []), ...(before ? [before] : [])];
}

export function rewrite({ before, after }: Change, text: string): Edit[] {
  const file = after ?? before;
  return file ? [{ path: file.path, mode: file.mode, text }] : [];
}

/** Undoes some of a file's code hunks, and keeps the tests inside it. */
export function undo(change: Change, hunks: Hunk[]): Edit[] {
  const { code, tests } = splitInlineTests(change.name, change.after?.text ?? '');
  return rewrite(change, joinInlineTests(undoHunks(code, hunks), tests));
}

/** Keeps a source file's code, and gives it back the tests that it held. */
export function restoreInlineTests(change: Change): Edit[] {
  const part = (text = '') => splitInlineTests(change.name, text);
  return rewrite(change, joinInlineTests(part(change.after?.text).code, part(change.before?.text).tests));
}
