import type { Config, EngineConfig } from '../base/config-schema.ts';
import { type Command, runProgram } from '../base/processes.ts';
import { EngineError } from './engine.ts';

/** The agent programs that need no entry under `engines`, each with the package that installs it. */
const PROGRAMS = { opencode: '@opencode/cli', claude: '@anthropic-ai/claude-code', codex: '@openai/codex' };
export type ProgramName = keyof typeof PROGRAMS;

const VERSION_TIMEOUT_MS = 60_000;

/** The engine that `name:model` refers to, if there is one. */
export function engineSettings({ engine, engines }: Config, name: string): EngineConfig | undefined {
  if (Object.hasOwn(engines, name)) return engines[name];
  if (name === engine.type) return engine;
  return Object.hasOwn(PROGRAMS, name) ? { type: name as ProgramName } : undefined;
}

/** Such as `2.2.5`. Undefined when the program is not installed. */
export async function installedVersion(command: Command, cwd: string): Promise<string | undefined> {
  const { stdout } = await runProgram([...command, '--version'], { cwd, timeoutMs: VERSION_TIMEOUT_MS });
  return /\d+\.\d+\.\d+/.exec(stdout)?.[0];
}

export async function requireVersion(name: ProgramName, command: Command, cwd: string): Promise<string> {
  const version = await installedVersion(command, cwd);
  if (version) return version;
  const remedy = `Install it with \`npm install -g ${PROGRAMS[name]}\`, or set engine.command in the config.`;
  throw new EngineError('set-up', `Cannot find ${command[0]}. ${remedy}`);
}

export function cannotStart([program]: Command, cause: string): EngineError {
  const remedy = "Install it, or correct the engine's command in the config.";
  return new EngineError('set-up', `Cannot start ${program} (${cause}). ${remedy}`);
}

export function describeExit([program]: Command, exitCode: number | undefined): string {
  return `${program} ${exitCode === undefined ? 'was killed' : `exited with code ${exitCode}`}`;
}

/** The version of each agent program, or null where it is not installed. */
export async function installedPrograms(config: Config, cwd: string): Promise<Record<ProgramName, string | null>> {
  const probe = async (name: ProgramName) =>
    (await installedVersion(engineSettings(config, name)?.command ?? [name], cwd)) ?? null;
  const [opencode, claude, codex] = await Promise.all([probe('opencode'), probe('claude'), probe('codex')]);
  return { opencode, claude, codex };
}

export function describePrograms(versions: Record<string, string | null>): string {
  return Object.entries(versions)
    .map(([name, version]) => `${name} ${version ?? 'not installed'}`)
    .join(', ');
}
