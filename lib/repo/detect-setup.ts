import { join } from 'node:path';
import { findWorkingTree } from '../base/project.ts';
import { subprojects } from './detect-checks.ts';
import { has, read } from './ecosystems/ecosystem.ts';
import { nodeSetup } from './ecosystems/node.ts';
import { pythonSetup } from './ecosystems/python.ts';
import type { Checkout } from './git.ts';

export interface SetupStep {
  command: string;
  folder: string;
  /** It is git alone, on the addresses in the user's own checkout, and runs none of the project's code. */
  isGit?: boolean;
}

/** A change to one of these calls for the set-up to run again. */
export const DEPENDENCY_FILE =
  /(?:^|\/)(?:(?:package|composer)\.json|pyproject\.toml|requirements[^/]*\.txt|[^/]*[.-]lock(?:b|\.json|\.yaml)?)$/;

/** What installs the dependencies of a fresh worktree of `original`, and where. Most build tools fetch their own. */
export function detectSetup({ top, directory: root }: Checkout, original: string): SetupStep[] {
  // A project in a subfolder is set up only if the user has installed it too.
  const nested = subprojects(root)
    .map(({ folder }) => folder)
    .filter((folder) => has(join(original, folder), 'node_modules', '.venv', 'vendor'));
  const isGit = read(top, '.gitmodules') === read(findWorkingTree(original)?.top ?? original, '.gitmodules');
  const steps = [
    ...(has(top, '.gitmodules') ? [{ command: 'git submodule update --init --recursive', folder: top, isGit }] : []),
    ...['', ...nested].flatMap((folder) => projectSetup(join(root, folder), join(original, folder))),
  ];
  return [...new Map(steps.map((step) => [JSON.stringify(step), step])).values()];
}

function projectSetup(folder: string, original: string): SetupStep[] {
  const php = has(folder, 'composer.json') && has(original, 'vendor') ? ['composer install --no-interaction'] : [];
  return [...nodeSetup(folder), ...[...pythonSetup(folder, original), ...php].map((command) => ({ command, folder }))];
}
