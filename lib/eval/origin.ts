import { join, resolve } from 'node:path';
import type { Config } from '../base/config-schema.ts';
import type { Project } from '../base/project.ts';
import { requireUnrefused, runCheck } from '../evidence/run-check.ts';
import { relocate } from '../evidence/scratch/dependencies.ts';
import { type Checkout, openCheckout } from '../repo/git.ts';
import { realPath } from '../sandbox/paths.ts';
import { findInstalled, type Installed } from './installed.ts';

/** Holds the file of cases, and a folder of reports for each run. git ignores it. */
export const EVAL_FOLDER = '.lemnos/eval';

/** The user's project, which cases come from. Its files, index, refs and objects are only read. */
export interface Origin {
  project: Project;
  checkout: Checkout;
  installed: Installed;
  /** A shell command that prepares a copy of the project, such as a build. */
  setup?: string;
  signal: AbortSignal;
}

export async function openOrigin(project: Project, setup: string | undefined, signal: AbortSignal): Promise<Origin> {
  const checkout = await openCheckout(project.root);
  return { project, checkout, installed: await findInstalled(checkout), setup, signal };
}

/**
 * The project as it lies in the working tree at `top`. It has no web tools, with which an agent could look up the fix,
 * and no path to the user's ticket store.
 */
export function projectAt({ project, checkout }: Origin, top: string): Project {
  const move = (command: string) => relocate(command, { from: checkout.top, to: top });
  const verify = project.config.verify?.map((check) =>
    typeof check === 'string' ? move(check) : { ...check, command: move(check.command) },
  );
  // Nothing in a copy leads the sandbox to the user's checkout, whose secrets must stay hidden too.
  const { denyRead } = project.config.sandbox;
  const sandbox = {
    ...project.config.sandbox,
    denyRead: denyRead.flatMap((path) => [path, realPath(path, project.root)]),
  };
  const config: Config = { ...project.config, verify, sandbox, web: false, tickets: {} };
  return { root: resolve(join(top, checkout.prefix)), config };
}

/** Runs the set-up command in a copy, and returns its output if it fails. */
export async function runSetup({ setup, signal }: Origin, copy: Project): Promise<string | undefined> {
  const result = setup ? await runCheck(copy, { command: setup, gates: false }, signal, { installs: true }) : undefined;
  if (result) requireUnrefused(result.command, result);
  return result?.passed === false ? result.output : undefined;
}
