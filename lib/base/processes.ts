import { type ChildProcess, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { setImmediate as afterPendingIo, setTimeout as sleep } from 'node:timers/promises';
import { execa, type Options, type ResultPromise } from 'execa';
import { startTimer } from './clock.ts';
import { builtFile } from './package.ts';
import { endTree } from './process-tree.ts';

/** How long output is still read after a program has exited, if another process holds its pipes. */
const LINGER_MS = 200;

export type Command = readonly [string, ...string[]];

export interface ProgramOptions {
  cwd: string;
  /** Variables to add to the environment of this process. */
  env?: Record<string, string | undefined>;
  shell?: boolean;
  signal?: AbortSignal;
  /** Stays in this process's group, where it can ask at the terminal. What it leaves behind on exit is not ended. */
  foreground?: boolean;
  /** What asks the program to end, before it is killed. SIGTERM by default. */
  stopSignal?: NodeJS.Signals;
}

export interface Exit {
  /** Undefined when the program was ended by a signal, or never started. */
  exitCode: number | undefined;
  /** Why the program could not be started, such as ENOENT. */
  startError: string | undefined;
}

export interface Program {
  child: ResultPromise<{ reject: false; buffer: false }>;
  /** Resolves once the program has exited and its output is read. Awaiting `child` would also wait for its daemons. */
  finished: Promise<Exit>;
  /** Ends the program and all that it started. */
  end(): Promise<void>;
}

/** Starts a program whose process tree ends when it exits, when `signal` fires, or when this process dies. */
export function startProgram(command: Command, options: ProgramOptions): Program {
  const [file, ...args] = command;
  const { cwd, env, shell, signal, foreground } = options;
  signal?.throwIfAborted();
  reaper ??= startReaper();
  // This process may be killed before it learns the program's id, so the reaper is first told how to recognise it.
  const mark = randomUUID();
  reaper.stdin?.write(`?${mark}\n`);
  const child = execa(file, args, {
    cwd,
    shell,
    // Some programs trust $PWD over the real working directory.
    env: { ...env, PWD: cwd, LEMNOS_PROGRAM: mark },
    detached: !foreground && process.platform !== 'win32',
    reject: false,
    buffer: false,
  } satisfies Options);

  const { pid } = child;
  if (pid === undefined) {
    const finished = child.then(({ code = 'unknown error' }) => ({ exitCode: undefined, startError: code }));
    return { child, finished, end: async () => {} };
  }
  reaper.stdin?.write(`+${pid}\n`);
  let ending: Promise<void> | undefined;
  const end = () => {
    signal?.removeEventListener('abort', end);
    ending ??= endTree(pid, options.stopSignal).then(() => void reaper?.stdin?.write(`-${pid}\n`));
    return ending;
  };
  signal?.addEventListener('abort', end);
  const finished = new Promise<Exit>((resolve) => {
    child.once('exit', async (exitCode) => {
      await Promise.race([child, end().then(() => releasePipes(child))]);
      resolve({ exitCode: exitCode ?? undefined, startError: undefined });
    });
  });
  return { child, finished, end };
}

/**
 * A daemon has left the program's process group, and may hold its pipes for ever. They are drained from here on, and
 * not closed, because a server that one check has started would die at its next line of log.
 */
async function releasePipes({ stdout, stderr }: Program['child']): Promise<void> {
  const open = [stdout, stderr].filter(({ closed }) => !closed) as Socket[];
  if (open.length === 0) return;
  await sleep(LINGER_MS, undefined, { ref: false });
  await afterPendingIo();
  for (const pipe of open) pipe.removeAllListeners('data').unref().resume();
}

export interface RunOptions extends ProgramOptions {
  input?: string;
  /** Of the output. UTF-8 by default. */
  encoding?: BufferEncoding;
  /** Time in which this process is suspended does not count. */
  timeoutMs?: number;
  /** The limit for each stream. Past it the middle is dropped: a first error and a closing summary matter most. */
  maxOutputChars?: number;
  onOutput?(chunk: string, stream: 'stdout' | 'stderr'): void;
}

export interface ProgramResult extends Exit {
  timedOut: boolean;
  stdout: string;
  stderr: string;
  /** Both streams, in the order written. */
  output: string;
  durationMs: number;
}

/** Runs a program to its end. Throws only when `signal` fires. */
export async function runProgram(command: Command, options: RunOptions): Promise<ProgramResult> {
  const { input = '', timeoutMs, maxOutputChars = 16_000, onOutput } = options;
  const startedAt = performance.now();
  const { child, finished, end } = startProgram(command, options);
  const captured = {
    stdout: capture(maxOutputChars),
    stderr: capture(maxOutputChars),
    output: capture(maxOutputChars),
  };
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding(options.encoding ?? 'utf8').on('data', (chunk: string) => {
      captured[stream].add(chunk);
      captured.output.add(chunk);
      onOutput?.(chunk, stream);
    });
  }
  // A program may exit without reading its input.
  child.stdin.on('error', () => {}).end(input);

  let timedOut = false;
  const timeOut = () => {
    timedOut = child.exitCode === null;
    void end();
  };
  const timer = timeoutMs === undefined ? undefined : startTimer(timeoutMs, timeOut);
  const exit = await finished;
  const durationMs = Math.round(performance.now() - startedAt);
  timer?.cancel();
  await end();
  options.signal?.throwIfAborted();
  return {
    ...exit,
    timedOut,
    stdout: captured.stdout.text(),
    stderr: captured.stderr.text(),
    output: captured.output.text(),
    durationMs,
  };
}

/** Shortens text as `runProgram` shortens output. */
export function cutMiddle(text: string, maxChars: number): string {
  const captured = capture(maxChars);
  captured.add(text);
  return captured.text();
}

function capture(maxChars: number): { add(chunk: string): void; text(): string } {
  const half = Math.floor(maxChars / 2);
  let head = '';
  let tail = '';
  let dropped = 0;
  return {
    add(chunk) {
      const room = half - head.length;
      head += chunk.slice(0, room);
      tail += chunk.slice(room);
      dropped += Math.max(0, tail.length - half);
      tail = tail.slice(-half);
    },
    text: () => (dropped ? `${head}\n[… ${dropped} characters left out …]\n${tail}` : head + tail),
  };
}

let reaper: ChildProcess | undefined;

function startReaper(): ChildProcess {
  const child = spawn(process.execPath, [builtFile('reaper.js')], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    windowsHide: true,
  });
  child.unref();
  (child.stdin as Socket).on('error', () => {}).unref();
  return child;
}
