import { UsageError } from '../base/errors.ts';
import { runProgram } from '../base/processes.ts';
import type { Project } from '../base/project.ts';
import { oneLine } from '../base/text.ts';
import { findProgram } from './paths.ts';
import type { Purpose } from './policy.ts';
import type { Sandbox } from './sandbox.ts';

const PACKAGES = { bwrap: 'bubblewrap', socat: 'socat' };
const TRIAL_TIMEOUT_MS = 60_000;

let trial: Promise<string | undefined> | undefined;

/** A sandbox, where the config asks for one and it works. Under `require`, it throws rather than return none. */
export async function openSandbox(project: Project, purpose: Purpose = {}): Promise<Sandbox | undefined> {
  if (project.config.sandbox.mode === 'off' || (await sandboxWarning(project))) return undefined;
  return open(project, purpose);
}

/** What to tell the user when the sandbox is wanted and cannot work. Under `require`, that is thrown. */
export async function sandboxWarning(project: Project): Promise<string | undefined> {
  const problem = project.config.sandbox.mode === 'off' ? undefined : await sandboxProblem(project);
  return problem && goOnWithout(project, problem);
}

/** The warning for something that cannot be confined. Under `require`, it throws instead. */
export function goOnWithout({ config }: Project, problem: string): string {
  if (config.sandbox.mode !== 'require') return `Not sandboxed: ${problem}`;
  throw new UsageError('no-sandbox', `The sandbox is required, and cannot work: ${problem}`);
}

/** Why no command can be sandboxed on this machine, and what to do. It is found out once, by trying. */
export function sandboxProblem(project: Project): Promise<string | undefined> {
  trial ??= tryOut(project);
  return trial;
}

async function tryOut(project: Project): Promise<string | undefined> {
  if (process.platform !== 'linux') return 'it needs Linux. Run Lemnos in WSL 2, a container or a virtual machine.';
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (findProgram(program) ? [] : name));
  if (missing.length)
    return `it needs ${missing.join(' and ')}. Run \`sudo apt install ${missing.join(' ')}\`, or the like.`;
  const sandbox = await open(project, { readOnly: true });
  const { exitCode, output } = await runProgram(sandbox.wrap(['true']), {
    cwd: '/',
    timeoutMs: TRIAL_TIMEOUT_MS,
  }).finally(() => sandbox.close());
  if (exitCode === 0) return undefined;
  return `bubblewrap does not start (${oneLine(output) || 'no message'}). It needs user namespaces, which Docker and Ubuntu's AppArmor forbid by default.`;
}

/** Loaded late, because most commands start no sandbox. */
async function open(project: Project, purpose: Purpose): Promise<Sandbox> {
  return (await import('./sandbox.ts')).Sandbox.open(project, purpose);
}
