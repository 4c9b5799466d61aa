import { messageOf } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { render } from '../documents/templates.ts';
import { type Engine, EngineError, type Turn, type TurnSandbox } from '../engines/engine.ts';
import { goOnWithout, openSandbox, sandboxWarning } from '../sandbox/availability.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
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
const MAX_REFUSALS_OF_A_TURN = 8;

/** Whether the run was confined, and what was refused or why it was not. */
export function sandboxingOf(state: RunState): { sandboxed: boolean; sandboxNotes?: string[] } {
  return { sandboxed: SANDBOXED.in(state) ?? false, sandboxNotes: NOTES.in(state) };
}

/** Call it at each start of a run. It records whether the sandbox works here, and under `require` throws if not. */
export async function checkSandbox({ project, journal }: Context): Promise<void> {
  const warning = await sandboxWarning(project);
  if (warning || project.config.sandbox.mode === 'off') recordUnconfined(journal, warning);
  else if (!SANDBOXED.isIn(journal.state)) journal.append(SANDBOXED.event(journal.state.spending.length === 0));
}

/** Runs a turn, with a sandbox for its engine to use where the config asks for one. */
export async function runSandboxed({ project, journal, engine }: Context, turn: Turn): Promise<string> {
  if (project.config.sandbox.mode === 'off' || (await sandboxWarning(project))) return engine.run(turn);
  const opened: Sandbox[] = [];
  const refusals = new Set<string>();
  const sandbox: TurnSandbox = {
    async open(purpose) {
      opened.push((await openSandbox(project, { ...purpose, readOnly: turn.access !== 'write' })) as Sandbox);
      return opened.at(-1) as Sandbox;
    },
    cannotConfine(problem) {
      try {
        recordUnconfined(journal, goOnWithout(project, problem));
      } catch (error) {
        throw new EngineError('set-up', messageOf(error));
      }
    },
    warn: (text) => note(journal, text),
    sawOutput(output) {
      for (const refusal of opened.at(-1)?.refusalsIn(output) ?? []) refusals.add(refusal);
    },
  };
  const advice = turn.access === 'write' ? `\n${render(project.root, 'templates/sandbox', {}, project)}` : '';
  try {
    const reply = await engine.run({ ...turn, prompt: turn.prompt + advice, sandbox });
    if (opened.length === 0) recordUnconfined(journal);
    return reply;
  } finally {
    for (const { refusal } of opened.flatMap((each) => each.refusedRequests())) refusals.add(refusal);
    await Promise.all(opened.map((each) => each.close()));
    for (const refusal of [...refusals].slice(0, MAX_REFUSALS_OF_A_TURN)) note(journal, refusal);
  }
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
