import type { BrowserConfig } from '../../base/config-schema.ts';
import { LemnosError } from '../../base/errors.ts';
import { saveScreenshot } from '../../base/images.ts';
import { builtFile } from '../../base/package.ts';
import { runProgram } from '../../base/processes.ts';
import type { Project } from '../../base/project.ts';
import { oneLine, truncate } from '../../base/text.ts';
import { openSandbox } from '../../sandbox/availability.ts';
import { requireUnrefused } from '../run-check.ts';
import { type DriverReply, type DriverRequest, emptyVisit, type Visit } from './protocol.ts';

const MAX_REPLY_CHARS = 200_000_000;

export interface VisitOptions {
  /** The run's folder, which keeps the screenshots. */
  folder: string;
  env?: Record<string, string>;
  signal: AbortSignal;
}

/** Serves the app from the project's root, and plays the scenes in a browser. Both have ended when it returns. */
export async function visitApp(project: Project, request: DriverRequest, options: VisitOptions): Promise<Visit> {
  const visit = await runDriver(project, request, options);
  for (const scene of visit.scenes)
    scene.screenshot &&= await saveScreenshot(options.folder, Buffer.from(scene.screenshot, 'base64'));
  return visit;
}

/** Throws unless the browser starts. */
export async function requireBrowser(project: Project, settings: BrowserConfig, signal?: AbortSignal): Promise<void> {
  await runDriver(project, { settings, scenes: [], stepMs: 0 }, { signal });
}

async function runDriver(
  { root, config }: Project,
  request: DriverRequest,
  { env, signal }: Partial<VisitOptions>,
): Promise<Visit> {
  const { checkMinutes } = config.timeouts;
  const driver = [process.execPath, builtFile('browser-driver.js')] as const;
  const sandbox = await openSandbox({ root, config });
  const { exitCode, timedOut, stdout, stderr } = await runProgram(sandbox?.wrap(driver, env) ?? driver, {
    cwd: root,
    env: { CI: '1', ...env },
    input: JSON.stringify(request),
    timeoutMs: checkMinutes * 60_000,
    maxOutputChars: MAX_REPLY_CHARS,
    signal,
  }).finally(() => sandbox?.close());
  if (timedOut) return emptyVisit(`The visit took over ${checkMinutes} minutes, the limit in timeouts.checkMinutes.`);
  const crash = () => `The browser broke down: ${truncate(oneLine(/^\w*Error\b.*/m.exec(stderr)?.[0] ?? stderr), 400)}`;
  const reply: DriverReply = exitCode === 0 ? JSON.parse(stdout) : { noBrowser: crash() };
  // No change to the code would mend this, so no coder is paid to try.
  if ('noBrowser' in reply) throw new LemnosError('no-browser', `The browser review cannot run. ${reply.noBrowser}`);
  const { visit } = reply;
  if (visit.serverProblem)
    requireUnrefused(request.settings.serve, { refusal: sandbox?.causeOfFailure(visit.serverOutput, true) });
  return visit;
}
