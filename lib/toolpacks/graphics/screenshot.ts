import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { LemnosError, UsageError } from '../../base/errors.ts';
import { type Command, startProgram } from '../../base/processes.ts';
import { oneLine } from '../../base/text.ts';
import { type Caller, cannotStart, existing, runTool } from '../tool-call.ts';
import { readImage } from './images.ts';
import { inNewFolder, type OutputRequest } from './outputs.ts';

interface ScreenshotRequest extends OutputRequest {
  window?: string;
  binary?: string;
  args: string[];
  cwd: string;
  display?: string;
  delay_ms: number;
  timeout_s: number;
}

export interface Screenshot {
  path: string;
  width: number;
  height: number;
}

export async function takeScreenshot(request: ScreenshotRequest, caller: Caller): Promise<Screenshot> {
  const DISPLAY = request.display ?? process.env.DISPLAY;
  if (!DISPLAY) {
    throw new UsageError('no-display', 'Screenshots need an X11 display. Start one, such as Xvfb, and give `display`.');
  }
  if (!request.binary) return capture(request, DISPLAY, caller);

  const binary = existing('file', request.binary, caller);
  const cwd = existing('folder', request.cwd, caller);
  const { child, end } = startProgram([binary, ...request.args], { cwd, env: { DISPLAY }, signal: caller.signal });
  child.stdout.resume();
  child.stderr.resume();
  const exited = new AbortController();
  void child.then(({ exitCode, signal, code }) => {
    const cause = `${binary} ended (${signal ?? `exit code ${exitCode}`}) before the screenshot`;
    const endedEarly = new LemnosError('ended-early', `${cause}. See why with run_binary.`);
    exited.abort(code ? cannotStart(binary, code) : endedEarly);
  });
  const signal = AbortSignal.any([caller.signal, exited.signal]);
  try {
    return await capture(request, DISPLAY, { directory: caller.directory, signal });
  } catch (error) {
    caller.signal.throwIfAborted();
    throw exited.signal.reason ?? error;
  } finally {
    await end();
  }
}

async function capture(request: ScreenshotRequest, DISPLAY: string, caller: Caller): Promise<Screenshot> {
  const { window: title, timeout_s } = request;
  const askDisplay = async (command: Command, failure: string, cwd = caller.directory) => {
    const options = { cwd, env: { DISPLAY }, timeoutMs: timeout_s * 1000 };
    const { exitCode, stdout, stderr } = await runTool(command, caller, options);
    if (exitCode === 0) return stdout;
    throw new LemnosError('screenshot-failed', oneLine(`${failure} ${stderr}`));
  };
  const findWindow = async (text: string) => {
    const pattern = text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
    const failure = `No window with "${text}" in its title showed on ${DISPLAY} in ${timeout_s} s. Check the title.`;
    const search = ['search', '--sync', '--onlyvisible', '--limit', '1', '--name', '--', pattern];
    return (await askDisplay(['xdotool', ...search], failure)).trim();
  };

  const window = title ? await findWindow(title) : 'root';
  await setTimeout(request.delay_ms, undefined, { signal: caller.signal });
  return inNewFolder('screenshot', request, caller, async (folder) => {
    // ImageMagick reads patterns into a path, so it is given only the file's name.
    const command = ['import', '-silent', '-window', window, 'png24:screenshot.png'] as const;
    await askDisplay(command, `Could not capture ${DISPLAY}. Check that it is running.`, folder);
    const path = join(folder, 'screenshot.png');
    const { width, height } = readImage(path);
    return { path, width, height };
  });
}
