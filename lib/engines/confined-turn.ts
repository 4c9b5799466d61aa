import { isUntrustedEngine, userConfigPath } from '../base/config.ts';
import { messageOf } from '../base/errors.ts';
import type { Command } from '../base/processes.ts';
import type { Project } from '../base/project.ts';
import { render } from '../documents/templates.ts';
import { goOnWithout, openSandbox, sandboxWarning } from '../sandbox/availability.ts';
import { findProgram } from '../sandbox/paths.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import { type Engine, EngineError, type Turn, type TurnSandbox } from './engine.ts';
import { cannotStart } from './programs.ts';

const MAX_REFUSALS_SHOWN = 8;

export interface SandboxListener {
  /** The config asks for a sandbox, and the turn ran without one. */
  unconfined(warning?: string): void;
  warn(text: string): void;
}

/** Runs a turn, with a sandbox for its engine to use where the config asks for one. Every turn starts here. */
export async function runConfined(
  project: Project,
  engine: Engine,
  turn: Turn,
  { unconfined, warn }: SandboxListener,
): Promise<string> {
  if (project.config.sandbox.mode === 'off' || (await sandboxWarning(project))) return engine.run(turn);
  const opened: Sandbox[] = [];
  const refusals = new Set<string>();
  const sandbox: TurnSandbox = {
    async open({ agent, ...purpose } = {}) {
      const trusted = agent && ifTrusted(agent, turn.directory, warn);
      const readOnly = turn.access !== 'write';
      const next = (await openSandbox(project, { ...purpose, agent: trusted, readOnly })) as Sandbox;
      opened.push(next);
      return next;
    },
    cannotConfine(problem) {
      try {
        unconfined(goOnWithout(project, problem));
      } catch (error) {
        throw new EngineError('set-up', messageOf(error));
      }
    },
    warn,
    sawOutput(output) {
      for (const refusal of opened.at(-1)?.refusalsIn(output) ?? []) refusals.add(refusal);
    },
  };
  const advice = turn.access === 'write' ? `\n${render(project.root, 'templates/sandbox', {}, project)}` : '';
  try {
    const reply = await engine.run({ ...turn, prompt: turn.prompt + advice, sandbox });
    if (opened.length === 0) unconfined();
    return reply;
  } finally {
    for (const { refusal } of opened.flatMap((each) => each.refusedRequests())) refusals.add(refusal);
    await Promise.all(opened.map((each) => each.close()));
    for (const refusal of [...refusals].slice(0, MAX_REFUSALS_SHOWN)) warn(refusal);
  }
}

/** The agent program, if it may have the user's keys and its own folders. */
function ifTrusted(command: Command, directory: string, warn: SandboxListener['warn']): Command | undefined {
  // From inside, a missing program would look like one that failed, and be tried again.
  if (!findProgram(command[0], directory)) throw cannotStart(command, 'ENOENT');
  if (!isUntrustedEngine(command)) return command;
  warn(
    `Only the project names the engine ${command[0]}, so it gets none of your keys. If you trust it, move it to ${userConfigPath()}.`,
  );
  return undefined;
}
