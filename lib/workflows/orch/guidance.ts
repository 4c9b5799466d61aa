// What a person tells a run: the words that steer it, and the answers to its coder's questions.

import { join } from 'node:path';
import { cleanText, readRaw, withLineEndingsOf } from '../../base/files.ts';
import { render } from '../../documents/templates.ts';
import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import type { RunState } from '../../runs/state.ts';
import { tamperedFiles } from '../../runs/tampering.ts';
import { replaceDocument } from '../saving.ts';

export interface Guidance {
  /** The coder's question, when the words are an answer. */
  question?: string;
  words: string;
}

const SECTION = 'templates/task-guidance';
export const GUIDANCE = new Key<Guidance>('guidance');

/** All that a person has told the run, oldest first. In a job, that holds for its later stages too. */
export function guidanceOf(run: Run): Guidance[] {
  return GUIDANCE.all(run.state);
}

/** The sections that a run has added to its task. */
export function addedToTask(root: string, state: RunState): string[] {
  return GUIDANCE.all(state).map((guidance) => render(root, SECTION, guidance));
}

/** Records the words for this run's prompts, and adds them to the task for later runs. */
export async function addGuidance(run: Run, task: string, guidance: Guidance): Promise<void> {
  await run.once(GUIDANCE, async () => {
    // A job's copy of the task stays in its worktree, so writing to it would keep nothing.
    if (!run.context.ticket) await appendToTask(run, task, guidance);
    return guidance;
  });
}

async function appendToTask(run: Run, task: string, guidance: Guidance): Promise<void> {
  const { root } = run.project;
  const raw = readRaw(join(root, task));
  // Writing to a task that a coder has changed would make that change look like the user's.
  if (raw === undefined || task in tamperedFiles(root, run.state)) {
    run.note(`Your words reached this run, but were not added to ${task}, which has been changed or removed.`);
    return;
  }
  const section = run.render(SECTION, guidance);
  if (cleanText(raw).endsWith(section)) return;
  const addition = `${raw.endsWith('\n') ? '' : '\n'}\n${section}`;
  const text = raw + withLineEndingsOf(raw, addition);
  await replaceDocument(run, { path: task, text }, raw);
}
