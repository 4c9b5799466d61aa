import { existsSync } from 'node:fs';
import { addressOf } from './hosts.ts';
import { isInside, realPath } from './paths.ts';
import type { Policy } from './policy.ts';
import { Refusals } from './refusals.ts';

// An agent program's own tools run in its process, outside the sandbox. Each call is therefore judged by the policy.

/** What a hook in an agent program needs to hold one turn to the policy. Plain JSON. */
export interface ToolRules {
  policy: Policy;
  /** The config file that refusals name. */
  config: string;
  directory: string;
  /** A program that takes the place of bash, and runs its command in the sandbox. */
  shell: string;
  /** A research step, which has no shell and may fetch any page. */
  browses: boolean;
}

const EDITS = /^(?:write|edit|multiedit|notebookedit|patch|apply_patch)$/i;
const PATCHED_FILE = /^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to):(.+)$/gm;
/** opencode's tool for scripts, which have a network of their own, and those of Lemnos that start the project's code. */
const RUNS_CODE = /^execute$|(?:^|_)(?:cmake_\w+|ctest_run|run_binary|debug_batch|lint_run|format_run|graphics_\w+)$/;

/** Why the sandbox refuses a call of one of opencode's or Claude Code's tools. Undefined when it is allowed. */
export function refusalOfCall(rules: ToolRules, tool: string, input: Record<string, unknown>): string | undefined {
  const refusals = new Refusals(rules.policy, rules.config);
  if (RUNS_CODE.test(tool)) return `The sandbox refused the tool ${tool}, which runs code outside it. Use the shell.`;
  if (/^webfetch$/i.test(tool) && !rules.browses) {
    const { host, port } = addressOf(new URL(String(input.url)));
    return refusals.ofRequest(host, port);
  }
  const paths = pathsOf(input).map((path) => realPath(path, rules.directory));
  if (EDITS.test(tool)) return paths.flatMap((path) => refusals.ofWrite(path) ?? [])[0];
  if (!/^(?:read|grep|glob|list)$/i.test(tool)) return undefined;

  const [path = rules.directory] = paths;
  const searches = /^grep$/i.test(tool);
  // The agent program's own environment, with its keys, is a file there.
  if (isInside(path, '/proc') || path === '/') return `The sandbox refused a read of ${path}. Use the shell.`;
  const below = rules.policy.paths.find(
    (rule) => searches && rule.access === 'none' && isInside(rule.path, path) && existsSync(rule.path),
  );
  return (
    refusals.ofRead(path) ??
    (below &&
      `The sandbox refused a search of ${path}, because it would read ${below.path}. Search a folder inside it.`)
  );
}

function pathsOf({ path, filePath, file_path, notebook_path, patchText, patch }: Record<string, unknown>): string[] {
  const patched = [...String(patchText ?? patch ?? '').matchAll(PATCHED_FILE)].map(([, file = '']) => file.trim());
  return [path, filePath, file_path, notebook_path, ...patched].filter((each) => typeof each === 'string');
}
