import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { readText } from '../base/files.ts';
import { findPackageManager, type PackageManager } from './detect-checks.ts';
import type { Checkout } from './git.ts';

const INSTALL: Record<PackageManager, string> = {
  npm: 'npm ci',
  pnpm: 'pnpm install --frozen-lockfile',
  yarn: 'yarn install --frozen-lockfile',
  bun: 'bun install --frozen-lockfile',
};

const PYTHON_INSTALL = { 'uv.lock': 'uv sync --frozen', 'poetry.lock': 'poetry install' };

const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt'];

/**
 * An environment of the worktree's own, which sees the packages in the user's. A link to theirs would not do: an agent
 * could install into it, and its editable install would have the checks test the user's files instead of the job's.
 */
const BORROW_VENV = `theirs="$LEMNOS_CHECKOUT/.venv/bin/python"
packages='import sysconfig; print(sysconfig.get_path("purelib"))'
"$theirs" -m venv --without-pip .venv &&
  printf '%s\\n' "$PWD/src" "$PWD" "$("$theirs" -c "$packages")" > "$(.venv/bin/python -c "$packages")/lemnos.pth"`;

/** A change to one of these calls for the set-up to run again. */
export const DEPENDENCY_FILE =
  /(?:^|\/)(?:package\.json|pyproject\.toml|requirements[^/]*\.txt|[^/]*[.-]lock(?:\.json|\.yaml)?)$/;

/**
 * What installs the dependencies of a fresh worktree of `original`, and where. Go and Cargo fetch their own when
 * they build.
 */
export function detectSetup(
  { top, directory: root }: Checkout,
  original: string,
): { command: string; folder: string }[] {
  const manager = findPackageManager(root);
  const { dependencies, devDependencies } = parse(readText(join(root, 'package.json')) ?? '') ?? {};
  const unlocked = Object.keys({ ...dependencies, ...devDependencies }).length
    ? [{ command: 'npm install --no-package-lock', folder: root }]
    : [];
  const hasSubmodules = existsSync(join(top, '.gitmodules'));
  return [
    ...(hasSubmodules ? [{ command: 'git submodule update --init --recursive', folder: top }] : []),
    ...(manager ? [{ command: INSTALL[manager.name], folder: manager.folder }] : unlocked),
    ...pythonSetup(root, original).map((command) => ({ command, folder: root })),
  ];
}

function pythonSetup(root: string, original: string): string[] {
  const locked = Object.entries(PYTHON_INSTALL).find(([lockfile]) => existsSync(join(root, lockfile)));
  if (locked) return [locked[1]];
  if (!existsSync(join(original, '.venv/bin/python'))) return [];
  const canInstall = (file: string) => existsSync(join(root, file)) && existsSync(join(original, '.venv/bin/pip'));
  return [
    BORROW_VENV,
    ...REQUIREMENTS.filter(canInstall).map((file) => `.venv/bin/python -m pip install --quiet -r ${file}`),
  ];
}
