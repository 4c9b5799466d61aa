import type { Project } from '../base/project.ts';
import { runConfined } from '../engines/confined-turn.ts';
import type { Engine, Turn } from '../engines/engine.ts';
import type { Journal } from './journal.ts';
import { Key } from './key.ts';
import type { RunState } from './state.ts';

interface Context {
  project: Project;
  journal: Journal;
  engine: Engine;
}

/** True for as long as every check and every turn of the run has been confined. */
const SANDBOXED = new Key<boolean>('sandboxed');
const NOTES = new Key<string[]>('sandbox-notes');

/** Whether the run was confined, and what was refused or why it was not. */
export function sandboxingOf(state: RunState): { sandboxed: boolean; sandboxNotes?: string[] } {
  return { sandboxed: SANDBOXED.in(state) ?? false, sandboxNotes: NOTES.in(state) };
}

/** Call it at each start of a run, with the warning if the sandbox cannot work. */
export function recordSandbox({ project, journal }: Context, warning: string | undefined): void {
  if (warning || project.config.sandbox.mode === 'off') recordUnconfined(journal, warning);
  else if (!SANDBOXED.isIn(journal.state)) journal.append(SANDBOXED.event(journal.state.spending.length === 0));
}

/** Runs a turn of a run, and records what the sandbox did. */
export function runSandboxed({ project, journal, engine }: Context, turn: Turn): Promise<string> {
  return runConfined(project, engine, turn, {
    unconfined: (warning) => recordUnconfined(journal, warning),
    warn: (text) => note(journal, text),
  });
}

/** Makes a run answer for the turns of another that it has started. */
export function includeSandboxing(journal: Journal, other: RunState): void {
  if (SANDBOXED.in(other) === false) recordUnconfined(journal);
  for (const text of NOTES.in(other) ?? []) note(journal, text);
}

function recordUnconfined(journal: Journal, warning?: string): void {
  if (SANDBOXED.in(journal.state) !== false) journal.append(SANDBOXED.event(false));
  if (warning) note(journal, warning);
}

/** Shows the text at once, and again in the summary. */
function note(journal: Journal, text: string): void {
  const notes = NOTES.in(journal.state) ?? [];
  if (notes.includes(text)) return;
  journal.append({ type: 'log', text: `warning: ${text}` });
  journal.append(NOTES.event([...notes, text]));
}
