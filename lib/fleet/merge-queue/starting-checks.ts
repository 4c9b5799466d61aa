// Decides, before any turn is paid for, whether the checks can judge the fleet's work.
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { type Project, RUNS_FOLDER } from '../../base/project.ts';
import { listed, oneLine, truncate } from '../../base/text.ts';
import type { Check, CheckResult } from '../../evidence/checks.ts';
import { runCheck } from '../../evidence/run-check.ts';
import { sortIgnored } from '../../evidence/scratch/ignored-files.ts';
import { git, nulSeparated } from '../../repo/git.ts';
import type { Run } from '../../runs/run.ts';
import { sandboxProblem } from '../../sandbox/availability.ts';
import { bookkeepingFolders } from '../../workflows/bookkeeping.ts';
import type { Trial } from './checker.ts';

const ALLOW_UNVERIFIED = { shellAdvice: 'To allow it, pass --allow-unverified.' };
const ERROR = /error(?:\[\w+\]| \[?\w+\]?)?: .*\w/i;
const SOMETHING_MISSING = /cannot find|: (?:command )?not found|no such file/i;

type Tried = Trial['tried'][number];

interface Places {
  /** The project in the user's own checkout. */
  checkout: Project;
  /** Absent when the worktree is on another machine. */
  worktree?: Project;
  inWorktree(check: Check): Promise<CheckResult[]>;
}

/** Refuses checks that would block every ticket, or let broken work land. With `allowUnverified` it only warns. */
export async function requireUsableChecks(
  tried: Tried[],
  places: Places,
  run: Pick<Run, 'note' | 'signal'>,
  allowUnverified: boolean,
): Promise<void> {
  const results = tried.map(({ result }) => result);
  const red = results.filter(({ passed }) => !passed);
  if (!allowUnverified) {
    for (const each of tried) {
      const failure = await failureInWorktreeAlone(each, places, run.signal);
      if (failure) throw await refusal(failure, places, 'green in your checkout, but red');
    }
    const isAnyGreen = results.some(({ passed, noTests }) => passed || noTests);
    const blocking = red.find(({ gates }) => gates || !isAnyGreen);
    if (blocking) throw await refusal(blocking, places, 'red');
    if (!isAnyGreen)
      throw new UsageError(
        'unverified',
        'The fleet needs a green check to rely on, and this project has none. Name some under "verify" in .lemnos/config.json, or allow a start without one.',
        ALLOW_UNVERIFIED,
      );
  }
  for (const result of red) {
    const effect = result.gates ? 'Only work that makes it green can land.' : 'It holds no work back.';
    run.note(`\`${result.command}\` was red before any work (${errorLine(result)}). ${effect}`);
  }
}

/** The red result of a detected check that would be dropped, or have tests excused, although they pass for the user. */
async function failureInWorktreeAlone(
  { check: { command, gates, knownFailures = [] }, result }: Tried,
  { checkout, worktree, inWorktree }: Places,
  signal: AbortSignal,
): Promise<CheckResult | undefined> {
  if (gates && knownFailures.length === 0) return undefined;
  const strict = { command, gates: true };
  // A coordinator need not have the sandbox or the toolchain, and then has nothing to compare with.
  if (!worktree && checkout.config.sandbox.mode !== 'off' && (await sandboxProblem(checkout))) return undefined;
  const { passed, tests, cases = [] } = await runCheck(checkout, strict, signal);
  if (!worktree && !passed && cases.length === 0) return undefined;
  if (!gates) return passed || (tests?.passed ?? 0) > (result.tests?.passed ?? 0) ? result : undefined;

  const failForUser = cases.flatMap(({ id, status }) => (status === 'failed' ? id : []));
  if (knownFailures.every((id) => failForUser.includes(id))) return undefined;
  // A second run keeps a flaky test from being taken for a fault of the worktree.
  return (await inWorktree({ ...strict, knownFailures: failForUser })).find((again) => !again.passed);
}

async function refusal(result: CheckResult, places: Places, colour: string): Promise<UsageError> {
  const lacking = await lackingFiles(places, result.output);
  const lines = [
    `\`${result.command}\` is ${colour} in a fresh worktree of your last commit, so nothing was spent:`,
    `  ${errorLine(result)}`,
    ...(lacking.length ? [`The worktree lacks these ignored files of yours: ${listed(lacking)}`] : []),
    'Commit a fix or what the check needs, name ignored files under fleet.copy in the config, or have fleet.setup install or build them. Or allow a start without a green check.',
  ];
  return new UsageError('unverified', lines.join('\n'), ALLOW_UNVERIFIED);
}

function errorLine({ diagnostics, failedTests, output, timedOut }: CheckResult): string {
  if (timedOut) return 'it ran out of time';
  const lines = output.split('\n').filter((line) => line.trim());
  const first = (pattern: RegExp) => lines.find((line) => pattern.test(line));
  const line = first(SOMETHING_MISSING) ?? first(ERROR) ?? diagnostics[0] ?? failedTests?.[0] ?? lines.at(-1);
  return truncate(oneLine(line ?? 'no output'), 300);
}

/** What git ignores in the checkout and the worktree does not have, without caches. Those that `output` names come first. */
async function lackingFiles({ checkout, worktree }: Places, output: string): Promise<string[]> {
  if (!worktree) return [];
  const args = ['ls-files', '--others', '--ignored', '--exclude-standard', '--directory', '-z'];
  const own = [RUNS_FOLDER, ...bookkeepingFolders(checkout)];
  const absent = nulSeparated(await git(checkout.root, args)).filter(
    (path) => !existsSync(join(worktree.root, path)) && !own.some((folder) => path.startsWith(folder)),
  );
  const { files, folders, dependencies } = sortIgnored(checkout.root, absent);
  const isNamed = (path: string) => Number(output.includes(posix.parse(path).name));
  return [...files, ...folders, ...dependencies].sort((a, b) => isNamed(b) - isNamed(a));
}
