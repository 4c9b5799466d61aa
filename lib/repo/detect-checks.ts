import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import { ensureIgnoredFolder, listFolder, readText } from '../base/files.ts';
import { ancestors } from '../base/project.ts';

type Detector = (root: string) => string[];

/** The commands that a project's own build files offer as checks. */
export function detectChecks(root: string): string[] {
  const found = [node, python, go, cargo, cmake].flatMap((detect) => detect(root));
  // A Makefile beside another build system usually just calls it.
  return found.length ? found : make(root);
}

const LOCKFILES = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun',
  'package-lock.json': 'npm',
} as const;

export type PackageManager = (typeof LOCKFILES)[keyof typeof LOCKFILES];

/** By the nearest lockfile, which in a monorepo is above the package. */
export function findPackageManager(root: string): { name: PackageManager; folder: string } | undefined {
  for (const folder of ancestors(root)) {
    const name = Object.entries(LOCKFILES).find(([file]) => existsSync(join(folder, file)))?.[1];
    if (name) return { name, folder };
    if (existsSync(join(folder, '.git'))) break;
  }
  return undefined;
}

const node: Detector = (root) => {
  const { scripts = {}, packageManager = '' } = parse(read(root, 'package.json')) ?? {};
  const manager = /^(?:npm|pnpm|yarn|bun)/.exec(packageManager)?.[0] ?? findPackageManager(root)?.name ?? 'npm';
  return ['lint', 'typecheck', 'check', 'test']
    .filter((name) => scripts[name] && !String(scripts[name]).includes('no test specified'))
    .map((name) => (name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${name}`));
};

const python: Detector = (root) => {
  const settings = ['pyproject.toml', 'setup.cfg', 'tox.ini', 'requirements.txt', 'requirements-dev.txt']
    .map((file) => read(root, file))
    .join('\n');
  const uses = (tool: string, ...files: string[]) => new RegExp(`\\b${tool}\\b`).test(settings) || has(root, ...files);
  const testFolder = ['tests', 'test', '.'].find((folder) =>
    listFolder(join(root, folder)).some((file) => /^test.*\.py$/.test(file)),
  );
  const modules = [
    uses('ruff', 'ruff.toml') && 'ruff check .',
    uses('mypy', 'mypy.ini') && 'mypy .',
    uses('pytest', 'pytest.ini', 'conftest.py') ? 'pytest' : testFolder && `unittest discover -s ${testFolder}`,
  ];
  return modules.flatMap((module) => (module ? `${pythonCommand(root)} -m ${module}` : []));
};

function pythonCommand(root: string): string {
  if (has(root, 'uv.lock')) return 'uv run python';
  if (has(root, 'poetry.lock')) return 'poetry run python';
  if (has(root, '.venv/bin/python')) return '.venv/bin/python';
  return process.platform === 'win32' ? 'python' : 'python3';
}

const go: Detector = (root) => (has(root, 'go.mod') ? ['go vet ./...', 'go test ./...'] : []);

const cargo: Detector = (root) => (has(root, 'Cargo.toml') ? ['cargo test'] : []);

const cmake: Detector = (root) => {
  if (!has(root, 'CMakeLists.txt')) return [];
  const { workflowPresets = [] } = parse(read(root, 'CMakePresets.json')) ?? {};
  if (workflowPresets.some(({ name }: { name: string }) => name === 'verify'))
    return ['cmake --workflow --preset verify'];
  const build = '.lemnos/build';
  return [`cmake -S . -B ${build} && cmake --build ${build} && ctest --test-dir ${build} --output-on-failure`];
};

const make: Detector = (root) => {
  const makefile = ['GNUmakefile', 'Makefile', 'makefile'].map((file) => read(root, file)).join('\n');
  return ['lint', 'check', 'test']
    .filter((target) => new RegExp(`^${target} *:(?!=)`, 'm').test(makefile))
    .map((target) => `make ${target}`);
};

/** Keeps the folder that a detected CMake check builds in out of git, and so out of the diff. */
export function prepareForCheck(root: string, command: string): void {
  if (command.includes('.lemnos/build')) ensureIgnoredFolder(join(root, '.lemnos/build'));
}

function read(root: string, file: string): string {
  return readText(join(root, file)) ?? '';
}

function has(root: string, ...files: string[]): boolean {
  return files.some((file) => existsSync(join(root, file)));
}
