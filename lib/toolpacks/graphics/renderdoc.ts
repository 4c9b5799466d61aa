import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { LemnosError } from '../../base/errors.ts';
import { packageRoot } from '../../base/package.ts';
import { type Caller, existing, runTool } from '../tool-call.ts';
import { inNewFolder, type OutputRequest } from './outputs.ts';

const DRIVER = join(packageRoot, 'lib/toolpacks/graphics/renderdoc_driver.py');

interface RenderDocRequest extends OutputRequest {
  display?: string;
  timeout_s: number;
}

export interface Capture {
  capture: string;
  frame: number;
  api: string;
}

export interface FrameReport {
  api: string;
  action_count: number;
  draw_count: number;
  texture_count: number;
  /** The action after which `image` was saved. */
  event_id: number;
  image: string | null;
  actions: { event_id: number; name: string; vertices: number; instances: number }[];
  textures: { name: string; width: number; height: number; format: string }[];
}

export function captureFrame(
  request: RenderDocRequest & { binary: string; args: string[]; cwd: string; frame: number },
  caller: Caller,
): Promise<Capture> {
  const { args, frame } = request;
  const binary = existing('file', request.binary, caller);
  return runDriver('capture', { binary, args, cwd: existing('folder', request.cwd, caller), frame }, request, caller);
}

export function inspectFrame(
  request: RenderDocRequest & { capture: string; event_id?: number },
  caller: Caller,
): Promise<FrameReport> {
  const capture = existing('file', request.capture, caller);
  return runDriver('inspect', { capture, event_id: request.event_id }, request, caller);
}

function runDriver<Result>(verb: string, input: object, request: RenderDocRequest, caller: Caller): Promise<Result> {
  const python = process.env.LEMNOS_RENDERDOC_PYTHON ?? 'python3';
  return inNewFolder(verb, request, caller, async (folder) => {
    const { exitCode, timedOut, stderr } = await runTool([python, DRIVER, verb], caller, {
      input: JSON.stringify({ folder, ...input }),
      env: { DISPLAY: request.display ?? process.env.DISPLAY },
      timeoutMs: request.timeout_s * 1000,
      maxOutputChars: 2000,
    });
    if (timedOut) {
      const advice = 'Raise timeout_s, and check that the program draws with Vulkan or OpenGL 3.2 core or later.';
      throw new LemnosError('timeout', `RenderDoc did not finish in ${request.timeout_s} s. ${advice}`);
    }
    if (exitCode !== 0)
      throw new LemnosError('renderdoc-failed', stderr.trim() || 'RenderDoc crashed without a message.');
    // The result is in a file and not on stdout, which the captured program shares.
    return JSON.parse(readFileSync(join(folder, 'result.json'), 'utf8'));
  });
}
