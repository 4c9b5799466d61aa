import * as z from 'zod';
import { printStack } from '../base/debug.ts';
import { UsageError } from '../base/errors.ts';
import { isObject } from '../base/jsonc.ts';
import type { Project } from '../base/project.ts';
import { withStopSignal } from '../base/stop-scope.ts';
import type { FormatCommand } from '../base/text.ts';
import type { AskPermission, Engine } from '../engines/engine.ts';
import type { Notice } from '../runs/notices.ts';
import type { AskPerson } from '../runs/questions.ts';
import { describeProblem } from './input-problems.ts';

/** What is happening now, for a host to show while an operation works. */
export interface Progress {
  /** Lines that replace the previous ones, where the host can redraw. */
  live?: string[];
  /** A line that stays. */
  log?: string;
  /** What Esc does in a chat, where that is not to stop the work. */
  escHint?: string;
  /** The run's id, given once the input is accepted and a run has begun. */
  runId?: string;
  /** Says that the run has ended or needs a person, for the host to ring a bell. */
  notice?: Notice;
}

/** The conversation that a command was typed in. */
export interface Chat {
  /** Runs turns where the user can see them. */
  engine: Engine;
  askPermission: AskPermission;
  askPerson?: AskPerson;
  conversation(): Promise<string>;
  currentModel(): Promise<string | undefined>;
}

export const formatForShell: FormatCommand = (command) =>
  (command[0] === 'git' ? command : ['lemnos', ...command]).map(quoted).join(' ');

export function quoted(word: string): string {
  return /\s/.test(word) ? `"${word}"` : word;
}

/** What a host provides to an operation. */
export interface Context {
  /** The project, opened on first use so that `doctor` can report a config that does not load. */
  readonly project: Project;
  /** The folder that relative paths in the input start from. */
  directory: string;
  signal: AbortSignal;
  onProgress(progress: Progress): void;
  /** Tells the user something that does not change the result. */
  warn(message: string): void;
  chat?: Chat;
  /** Puts a run's questions to a person. Absent when nobody is there. */
  askPerson?: AskPerson;
  /** True when the host cannot wait for hours, so that fleet work goes to a process of its own. */
  detach?: boolean;
  /** The model that the user is chatting with. */
  currentModel?: string;
}

/** One action, defined once. The CLI, MCP, opencode and the dashboard are all generated from these. */
export interface Operation<Input extends z.ZodObject = z.ZodObject, Output = unknown> {
  /** The tool name: `task_create`. */
  name: string;
  /** The words after `lemnos`: `ticket create`. */
  command: string;
  description: string;
  /** The input's schema. In a terminal, each key is a kebab-case flag. */
  input: Input;
  /** Keys that a terminal takes by position instead. A trailing `...` takes the remaining words. */
  positional?: string[];
  /** Lets a chat leave out `--revise`: returns how many of the typed words are arguments, before that flag's text. */
  startOfRevision?(words: string[], context: Context): Promise<number>;
  /** True when the operation is not offered as a tool, because it outlasts a call or changes the user's set-up. */
  terminalOnly?: boolean;
  /** Does the work, and returns data that `JSON.stringify` can take. */
  handler(input: z.output<Input>, context: Context): Output | Promise<Output>;
  /** Formats the result for a person to read. */
  present(output: Output, input: z.output<Input>, formatCommand: FormatCommand): string;
  /** The process's exit code for a result. Without this function, it is zero. */
  exitCode?(output: Output): number;
  /** Whether a tool call reports a non-zero exit code as an error, as for a failed build but not a doctor's report. */
  exitCodeIsError?: boolean;
}

export function defineOperation<Input extends z.ZodObject, Output>(
  operation: Operation<Input, Output>,
): Operation<Input, Output> {
  return operation;
}

/** Calls the handler as every host must: with a stop that reaches git, and a stack for whoever is debugging. */
export async function runOperation<Input extends z.ZodObject, Output>(
  operation: Operation<Input, Output>,
  input: z.output<Input>,
  context: Context,
): Promise<Output> {
  try {
    return await withStopSignal(context.signal, () => operation.handler(input, context));
  } catch (error) {
    printStack(error);
    throw error;
  }
}

/**
 * Validates an input. Keys match in any spelling, so that `dryRun` is never lost, and unknown ones go to `warn`.
 * `nameOf` gives a key's name in a refusal.
 */
export function parseInput<Input extends z.ZodObject>(
  operation: Operation<Input>,
  raw: unknown,
  warn: (message: string) => void = () => {},
  nameOf: (key: string) => string = (key) => key,
): z.output<Input> {
  const bare = (key: string) => key.replace(/[-_]/g, '').toLowerCase();
  const withKnownKey = ([given, value]: [string, unknown]) => {
    const key = Object.keys(operation.input.shape).find((known) => bare(known) === bare(given));
    if (!key) warn(`${operation.name} takes no "${given}", so that was ignored.`);
    return [key ?? given, value];
  };
  const { data, error } = operation.input.safeParse(
    isObject(raw) ? Object.fromEntries(Object.entries(raw).map(withKnownKey)) : raw,
    { reportInput: true },
  );
  if (error) {
    const problems = error.issues.map((issue) => describeProblem(issue, nameOf)).join(' ');
    throw new UsageError('bad-arguments', problems, { shellAdvice: `See \`lemnos ${operation.command} --help\`.` });
  }
  return data;
}

export function inputSchema(operation: Operation): z.core.JSONSchema.JSONSchema {
  const { $schema: _, ...schema } = z.toJSONSchema(operation.input, { io: 'input' });
  return JSON.parse(JSON.stringify(schema), withSingleTypes);
}

/** Gemini behind a gateway refuses a whole request for one `"type": ["string", "null"]`, and takes `anyOf`. */
function withSingleTypes(_: string, node: { type?: unknown } | null): unknown {
  if (!Array.isArray(node?.type)) return node;
  const { type: types, ...rest } = node;
  return { ...rest, anyOf: types.map((type) => ({ type })) };
}
