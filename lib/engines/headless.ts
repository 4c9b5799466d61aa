import type * as z from 'zod';
import { splitLines } from '../base/lines.ts';
import { type Command, runProgram } from '../base/processes.ts';
import { outputTail, tryJson } from '../base/text.ts';
import { type Catalog, EngineError, fullPrompt, type Turn } from './engine.ts';
import { cannotStart, describeExit, type ProgramName, requireVersion } from './programs.ts';

// What Claude Code and Codex share: one process a turn, the prompt on stdin, and one JSON event a line on stdout.

/** The keys under which their events hold what a tool printed. */
const TOOL_OUTPUT = ['content', 'aggregated_output'];

export interface EventReader<Event> {
  schema: z.ZodType<Event>;
  /** The conversation's id, once the program has opened it. */
  conversation(): string | undefined;
  /** Returns the reply once the turn has finished. What it throws ends the turn. */
  read(event: Event): string | undefined;
  /** Reports what the events left out, such as the usage of a turn that gave no reply. */
  afterExit?(hasReplied: boolean): Promise<void>;
}

/** How to start the program for one turn, and how to read what it prints. */
export interface Invocation<Event> {
  command: Command;
  env?: Record<string, string | undefined>;
  reader: EventReader<Event>;
}

export async function headlessCatalog(name: ProgramName, command: Command, root: string): Promise<Catalog> {
  await requireVersion(name, command, root);
  return { agents: [], models: undefined, ownModelNames: true };
}

/** `invoke` is given the conversation to resume, or nothing for a new one. */
export async function headlessTurn<Event>(
  turn: Turn,
  invoke: (conversation?: string) => Invocation<Event>,
): Promise<string> {
  if (turn.continues) {
    const resumed = invoke(turn.continues.conversation);
    try {
      return await runOnce(resumed, turn.continues.prompt, turn);
    } catch (error) {
      // A program that fails before it has opened the conversation has lost it, and has spent nothing.
      if (turn.signal.aborted || resumed.reader.conversation()) throw error;
    }
  }
  return runOnce(invoke(), fullPrompt(turn), turn);
}

async function runOnce<Event>({ command, env, reader }: Invocation<Event>, input: string, turn: Turn): Promise<string> {
  const failed = new AbortController();
  let reply: string | undefined;
  const showToSandbox = (key: string, value: unknown) => {
    if (typeof value === 'string' && TOOL_OUTPUT.includes(key)) turn.sandbox?.sawOutput(value);
    return value;
  };
  const read = splitLines((line) => {
    try {
      const { data: event } = reader.schema.safeParse(tryJson(line, showToSandbox));
      if (event) reply = reader.read(event) ?? reply;
    } catch (error) {
      failed.abort(error);
    }
  });

  const { exitCode, startError, stderr } = await runProgram(command, {
    cwd: turn.directory,
    env,
    input,
    signal: AbortSignal.any([turn.signal, failed.signal]),
    // On SIGTERM, Claude Code exits without saying what it has spent.
    stopSignal: 'SIGINT',
    onOutput: (chunk, stream) => stream === 'stdout' && read(chunk),
  }).finally(() => reader.afterExit?.(reply !== undefined));
  if (startError) throw cannotStart(command, startError);
  const conversation = reader.conversation();
  if (conversation) turn.onConversation?.(conversation);
  if (reply !== undefined) return reply;
  throw new EngineError(
    'failed',
    `${describeExit(command, exitCode)} before it finished the turn. ${outputTail(stderr)}`,
  );
}

/** A model as the vendor's own program names it, from a name that may be opencode's: `anthropic/name#high`. */
export function vendorModel(vendor: string, name = ''): { model?: string; effort?: string } {
  const [model, effort] = name.replace(`${vendor}/`, '').split('#');
  return { model: model || undefined, effort };
}
