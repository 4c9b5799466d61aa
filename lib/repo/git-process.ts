// The one place that starts git, and so decides its environment, its settings, its time limit and how it is ended.
import { devNull } from 'node:os';
import { isatty } from 'node:tty';
import { startTimer, type Timer } from '../base/clock.ts';
import { requireRoom } from '../base/disk.ts';
import { LemnosError, UsageError } from '../base/errors.ts';
import { runProgram } from '../base/processes.ts';
import { currentStopSignal } from '../base/stop-scope.ts';

const TIMEOUT_VARIABLE = 'LEMNOS_GIT_TIMEOUT_MINUTES';
const DEFAULT_TIMEOUT_MINUTES = 30;
/** After a stop, a command gets this long, so that a ref update finishes and a stopped run can clean up. */
const STOP_GRACE_MS = 5000;
const MAX_OUTPUT_CHARS = 100_000_000;

const SETTINGS = ['core.quotepath=false', 'submodule.recurse=false'];

/** For Lemnos's own snapshots, worktrees and refs: no hook, and no daemon. Filters such as Git LFS still apply. */
const UNATTENDED_SETTINGS = [`core.hooksPath=${devNull}`, 'core.fsmonitor=', 'gc.auto=0', 'maintenance.auto=false'];

export interface GitOptions {
  env?: Record<string, string>;
  input?: string;
  /** `latin1` keeps every byte of the output. */
  encoding?: 'utf8' | 'latin1';
  /** Each as `key=value`, over the user's config. */
  settings?: string[];
  /** For what the user asked to have done to their branch or remote. Their hooks run, and git may ask at the terminal. */
  asUser?: boolean;
  /** Ends the command at once. Without it, the current stop signal ends the command after a grace period. */
  signal?: AbortSignal;
}

export interface GitResult {
  ok: boolean;
  /** Without the final newline. */
  stdout: string;
  stderr: string;
}

/** Runs git and leaves its exit code to the caller. Throws when git is cut short, since that is no answer. */
export async function tryGit(cwd: string, args: string[], options: GitOptions = {}): Promise<GitResult> {
  const { env, input, settings = [], asUser = false } = options;
  const name = `git ${subcommandOf(args)}`;
  const minutes = timeoutMinutes();
  const overrides = [...SETTINGS, ...(asUser ? [] : UNATTENDED_SETTINGS), ...settings].flatMap((each) => ['-c', each]);
  const canPrompt = asUser && isatty(2);
  const cutShort = new AbortController();
  const unsubscribe = options.signal
    ? abortAfter(options.signal, 0, cutShort)
    : abortAfter(currentStopSignal(), STOP_GRACE_MS, cutShort);
  let printed = 0;

  const { exitCode, startError, timedOut, stdout, stderr } = await runProgram(['git', ...overrides, ...args], {
    cwd,
    // Reading must not refresh the user's index, and some messages are matched.
    env: { GIT_OPTIONAL_LOCKS: '0', LANGUAGE: 'en', ...(!canPrompt && { GIT_TERMINAL_PROMPT: '0' }), ...env },
    input,
    encoding: options.encoding,
    foreground: asUser,
    signal: cutShort.signal,
    timeoutMs: minutes * 60_000,
    maxOutputChars: Number.POSITIVE_INFINITY,
    onOutput(chunk) {
      printed += chunk.length;
      if (printed > MAX_OUTPUT_CHARS)
        cutShort.abort(
          new LemnosError('git-failed', `${name} printed over 100 MB in ${cwd}. Make the change smaller.`),
        );
    },
  }).finally(unsubscribe);

  if (timedOut) {
    throw new LemnosError(
      'git-timeout',
      `${name} took over ${minutes} minutes in ${cwd}. See whether a filter, a hook or a remote hangs, or raise ${TIMEOUT_VARIABLE}.`,
    );
  }
  if (startError) return { ok: false, stdout: '', stderr: `git cannot start in ${cwd} (${startError})` };
  if (exitCode === undefined) {
    currentStopSignal()?.throwIfAborted();
    throw new LemnosError('git-failed', `${name} was killed in ${cwd}. Try again.`);
  }
  // git often keeps this cause to itself, and some callers take a failure for an answer.
  if (exitCode && stderr) requireRoom(cwd);
  return {
    ok: exitCode === 0,
    stdout: withoutFinalNewline(stdout),
    stderr: withoutFinalNewline(stderr) || (exitCode ? `${name} exited with code ${exitCode}` : ''),
  };
}

/** `commit`, of `-c key=value commit --quiet`. */
export function subcommandOf(args: string[]): string | undefined {
  return args.find((arg) => /^[a-z][a-z-]*$/.test(arg)) ?? args[0];
}

/** Aborts `controller` once `signal` has been aborted for `delayMs`. Returns a function that cancels this. */
function abortAfter(signal: AbortSignal | undefined, delayMs: number, controller: AbortController): () => void {
  let timer: Timer | undefined;
  const abort = () => controller.abort(signal?.reason);
  const onAbort = () => {
    if (delayMs) timer = startTimer(delayMs, abort);
    else abort();
  };
  if (signal?.aborted) onAbort();
  signal?.addEventListener('abort', onAbort);
  return () => {
    signal?.removeEventListener('abort', onAbort);
    timer?.cancel();
  };
}

function timeoutMinutes(): number {
  const given = process.env[TIMEOUT_VARIABLE];
  const minutes = Number(given || DEFAULT_TIMEOUT_MINUTES);
  if (minutes > 0) return minutes;
  throw new UsageError('bad-config', `${TIMEOUT_VARIABLE} is "${given}". Set it to a number above 0, or unset it.`);
}

function withoutFinalNewline(text: string): string {
  return text.replace(/\r?\n$/, '');
}
