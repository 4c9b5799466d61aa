// Loads a workflow's module, and finds the line of an error in it.
import { realpathSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import * as z from 'zod';
import { describeIssues, messageOf, UsageError } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import { builtFile } from '../../base/package.ts';
import { runProgram } from '../../base/processes.ts';
import type { WorkflowFunction } from './api.ts';

const Exports = z.object({
  default: z.custom<WorkflowFunction>((value) => typeof value === 'function', 'expected a function'),
  /** The default agent of each role that the workflow adds. */
  agents: z.record(z.string(), z.string()).default({}),
});

/** Node's own loader, which the bundler leaves alone. */
export const load = createRequire(builtFile('index.js'));

/** Runs the module's code. Call it only when a person has asked for that workflow. */
export async function loadModule(root: string, path: string): Promise<z.output<typeof Exports>> {
  try {
    return Exports.parse({ ...load(join(root, path)) });
  } catch (error) {
    const cause = error instanceof z.ZodError ? `its exports are wrong: ${describeIssues(error)}` : messageOf(error);
    const line = lineInStack(root, path, error) ?? (await lineBeforeRunning(root, path, cause));
    throw new UsageError('bad-workflow', `${place(path, line)}: ${cause}. Correct that workflow.`);
  }
}

/** The error's message, after the place in the module that it came from. */
export function describeError(root: string, path: string, error: unknown): string {
  return `${place(path, lineInStack(root, path, error))}: ${messageOf(error)}`;
}

function place(path: string, line: number | undefined): string {
  return line ? `${path}:${line}` : path;
}

function lineInStack(root: string, path: string, error: unknown): number | undefined {
  return error instanceof Error ? lineIn(error.stack ?? '', join(root, path)) : undefined;
}

/** A syntax error or a bad import has no stack in the module. Node's check finds the first, and the quoted name the second. */
async function lineBeforeRunning(root: string, path: string, cause: string): Promise<number | undefined> {
  const file = join(root, path);
  const { stderr } = await runProgram([process.execPath, '--check', file], { cwd: root });
  const name = /(?:package|module) '(?:.*\/)?([^']+)'/.exec(cause)?.[1];
  const isImport = (line: string) => name !== undefined && /\b(?:import|from)\b/.test(line) && line.includes(name);
  return lineIn(stderr, file) ?? ((readText(file) ?? '').split('\n').findIndex(isImport) + 1 || undefined);
}

function lineIn(text: string, file: string): number | undefined {
  const real = realpathSync(file);
  const [, after = ''] = text.replaceAll(pathToFileURL(real).href, () => real).split(`${real}:`);
  return Number.parseInt(after, 10) || undefined;
}
