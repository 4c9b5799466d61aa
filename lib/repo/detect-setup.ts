import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readText } from '../base/files.ts';
import { findPackageManager, type PackageManager } from './detect-checks.ts';

const INSTALL: Record<PackageManager, string> = {
  npm: 'npm ci',
  pnpm: 'pnpm install --frozen-lockfile',
  yarn: 'yarn install --frozen-lockfile',
  bun: 'bun install --frozen-lockfile',
};

const PYTHON_INSTALL = { 'uv.lock': 'uv sync --frozen', 'poetry.lock': 'poetry install' };

/** A change to one of these calls for the set-up to run again. */
export const DEPENDENCY_FILE =
  /(?:^|\/)(?:package\.json|pyproject\.toml|requirements[^/]*\.txt|[^/]*[.-]lock(?:\.json|\.yaml)?)$/;

/** What installs a fresh worktree's dependencies, and where. Go and Cargo fetch their own when they build. */
export function detectSetup(root: string): { command: string; folder: string }[] {
  const manager = findPackageManager(root);
  const { dependencies, devDependencies } = parse(readText(join(root, 'package.json')) ?? '') ?? {};
  const unlocked = Object.keys({ ...dependencies, ...devDependencies }).length
    ? [{ command: 'npm install --no-package-lock', folder: root }]
    : [];
  const python = Object.entries(PYTHON_INSTALL).filter(([lockfile]) => existsSync(join(root, lockfile)));
  return [
    ...(manager ? [{ command: INSTALL[manager.name], folder: manager.folder }] : unlocked),
    ...python.map(([, command]) => ({ command, folder: root })),
  ];
}
