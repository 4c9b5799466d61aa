import { stripVTControlCharacters } from 'node:util';
import { requireRoom } from '../base/disk.ts';
import { cleanText, withTempFolder } from '../base/files.ts';
import { cutMiddle, runProgram } from '../base/processes.ts';
import type { Project } from '../base/project.ts';
import { oneLine } from '../base/text.ts';
import { prepareForCheck } from '../repo/detect-checks.ts';
import { formatDiagnostic, mostImportant, watchForDiagnostics } from '../repo/diagnostics.ts';
import { openSandbox } from '../sandbox/availability.ts';
import type { Sandbox } from '../sandbox/sandbox.ts';
import type { Check } from './check.ts';
import type { TestResults } from './reports/collector.ts';

const MAX_SHOWN_CHARS = 12_000;
const MAX_READ_CHARS = 32_000_000;

export interface RunCheckOptions {
  env?: Record<string, string>;
  /** Test files, from the project's root, to run alone. Where the runner cannot choose files, everything runs. */
  only?: string[];
  /** The command installs packages, so a sandbox lets it reach their registries. */
  installs?: boolean;
  /** Where the command runs, if not in the project's root. The sandbox's paths still start at the root. */
  cwd?: string;
}

/** What happened when a check's command ran, before it is judged. */
export interface Execution {
  exitCode?: number;
  timedOut: boolean;
  output: string;
  diagnostics: string[];
  durationMs: number;
  results?: TestResults;
  /** Another check ran at the same time. */
  overlapped?: boolean;
  /** An earlier execution on the same tree was red. */
  flaky?: boolean;
  /** What the sandbox refused a command that failed, and the setting that would allow it. */
  refusal?: string;
}

export async function execute(
  project: Project,
  { command, report }: Check,
  signal: AbortSignal,
  { env, only = [], installs, cwd: root = project.root }: RunCheckOptions = {},
): Promise<Execution> {
  const { checkMinutes } = project.config.timeouts;
  // Loaded late, because most commands run no check and need no parser.
  const { collectResults } = await import('./reports/collector.ts');
  prepareForCheck(root, command);
  return withTempFolder('reports', async (folder) => {
    const sandbox = await openSandbox(project, { installs, cwd: root, writable: [folder] });
    return runIn(folder, sandbox).finally(() => sandbox?.close());
  });

  async function runIn(folder: string, sandbox: Sandbox | undefined): Promise<Execution> {
    const collector = collectResults({ root, command, folder, only, env: { ...process.env, ...env } }, report);
    const diagnostics = watchForDiagnostics(root);
    let printed = '';
    const confined = sandbox?.wrap(['/bin/sh', '-c', collector.command], env);
    const { exitCode, timedOut, output, durationMs } = await runProgram(confined ?? [collector.command], {
      cwd: root,
      shell: !confined,
      // With NODE_TEST_CONTEXT inherited, `node --test` runs nothing and exits with 0.
      env: { CI: '1', NODE_TEST_CONTEXT: undefined, ...env, ...collector.env },
      timeoutMs: checkMinutes * 60_000,
      maxOutputChars: MAX_SHOWN_CHARS,
      onOutput(chunk, stream) {
        diagnostics.onOutput(chunk, stream);
        if (printed.length < MAX_READ_CHARS) printed += chunk;
      },
      signal,
    });
    const succeeded = exitCode === 0 && !timedOut;
    if (!succeeded) requireRoom(root);
    const { results, problem } = collector.read(plain(printed));
    const isCutOff = printed.length >= MAX_READ_CHARS;
    // The part that was not read may name other failures.
    if (results && isCutOff) results.accountsForExit = false;
    const shown = collector.asText ? cutMiddle(collector.asText(printed), MAX_SHOWN_CHARS) : output;
    const notes = [
      timedOut && `[Ended after ${checkMinutes} minutes, the limit in timeouts.checkMinutes.]`,
      isCutOff && `[Only the first ${MAX_READ_CHARS / 1e6} million characters were searched for results.]`,
      problem && `[No results per test could be read. ${oneLine(problem)}]`,
    ];
    const found = succeeded ? [] : mostImportant(diagnostics.found()).map(formatDiagnostic);
    const namesFaults = found.length > 0 || Boolean(results?.cases.some(({ status }) => status === 'failed'));
    return {
      exitCode,
      timedOut,
      output: [stripVTControlCharacters(shown).trim(), ...notes].filter(Boolean).join('\n'),
      diagnostics: found,
      durationMs,
      results,
      refusal: succeeded
        ? undefined
        : sandbox?.causeOfFailure(plain(collector.asText?.(printed) ?? printed), namesFaults),
    };
  }
}

function plain(output: string): string {
  return cleanText(stripVTControlCharacters(output));
}
