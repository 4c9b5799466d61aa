import { posix } from 'node:path';

const NPM = {
  manifest: 'package.json',
  command: 'npm install --package-lock-only --ignore-scripts --no-audit --no-fund',
};

/** By a lockfile's name: what it is made from, and the command that updates it and keeps the versions that it holds. */
const LOCKFILES: Record<string, { manifest: string; command: string }> = {
  'package-lock.json': NPM,
  'npm-shrinkwrap.json': NPM,
  'pnpm-lock.yaml': {
    manifest: 'package.json',
    command: 'pnpm install --lockfile-only --no-frozen-lockfile --ignore-scripts',
  },
  'yarn.lock': { manifest: 'package.json', command: 'YARN_ENABLE_IMMUTABLE_INSTALLS=false yarn install' },
  'bun.lock': { manifest: 'package.json', command: 'bun install --lockfile-only' },
  'uv.lock': { manifest: 'pyproject.toml', command: 'uv lock' },
  // Poetry 1 needs the flag to keep versions, and Poetry 2 refuses it.
  'poetry.lock': { manifest: 'pyproject.toml', command: 'poetry lock --no-update || poetry lock' },
  'Cargo.lock': { manifest: 'Cargo.toml', command: 'cargo update --workspace' },
  'go.sum': { manifest: 'go.mod', command: 'go mod tidy' },
  'Gemfile.lock': { manifest: 'Gemfile', command: 'bundle lock' },
};

/**
 * The command that makes a side's change to a lockfile again, in the lockfile's folder. There is none unless that side
 * also `changed` a manifest, since a change to the lockfile alone would be lost.
 */
export function regenerateCommand(file: string, changed: string[]): string | undefined {
  const { dir, base } = posix.parse(file);
  const tool = Object.hasOwn(LOCKFILES, base) ? LOCKFILES[base] : undefined;
  const isManifest = (path: string) => posix.basename(path) === tool?.manifest && (!dir || path.startsWith(`${dir}/`));
  return changed.some(isManifest) ? tool?.command : undefined;
}
