import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { join } from 'node:path';
import { execaSync } from 'execa';

export type Files = Record<string, string>;

export interface Release {
  version: string;
  /** With the test script of `TEST_SCRIPT`, since a package's own also lints and asks the network. */
  files: Files;
}

export const TEST_SCRIPT = "tape 'test/**/*.js'";

export const isTest = (path: string) => path.startsWith('test/');
export const isSource = (path: string) => /^(?:lib\/.*|index)\.js$/.test(path);

export function filesWhere(files: Files, wanted: (path: string) => boolean): Files {
  return Object.fromEntries(Object.entries(files).filter(([path]) => wanted(path)));
}

/** One package's releases, fetched into `folder`, which also holds the `node_modules` that they share. */
export class Package {
  readonly name: string;
  readonly #folder: string;

  constructor(name: string, folder: string) {
    this.name = name;
    this.#folder = folder;
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, 'package.json'), '{}');
  }

  get modules(): string {
    return join(this.#folder, 'node_modules');
  }

  /** From `newest` back to the first, without prereleases. */
  versions(newest: string): string[] {
    const all: string[] = JSON.parse(this.#npm('view', this.name, 'versions', '--json'));
    const sorted = all
      .filter((version) => !version.includes('-'))
      .toSorted((a, b) => b.localeCompare(a, 'en', { numeric: true }));
    return sorted.slice(sorted.indexOf(newest));
  }

  fetch(version: string): Release {
    const folder = join(this.#folder, version);
    mkdirSync(folder);
    const tarball = this.#npm('pack', '--silent', `${this.name}@${version}`);
    execaSync('tar', ['-xzf', tarball, '--strip-components=1', '-C', version], { cwd: this.#folder });
    const paths = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
      statSync(join(folder, path)).isFile(),
    );
    const files = Object.fromEntries(paths.map((path) => [path, readFileSync(join(folder, path), 'utf8')]));
    const manifest = { ...JSON.parse(files['package.json']), scripts: { test: TEST_SCRIPT } };
    return { version, files: { ...files, 'package.json': `${JSON.stringify(manifest, null, 2)}\n` } };
  }

  /** Installs what the release's source and tests load, unless a newer release has brought it already. */
  install({ files }: Release): void {
    const { dependencies, devDependencies } = JSON.parse(files['package.json']);
    const declared = { tape: '5', ...devDependencies, ...dependencies };
    const code = Object.values(filesWhere(files, (path) => isSource(path) || isTest(path))).join('\n');
    const loaded = [...code.matchAll(/require\('((?:@[\w-]+\/)?\w[\w.-]*)/g)].map(([, name]) => name);
    const missing = [...new Set(['tape', ...loaded])].filter(
      (name) => name in declared && !builtinModules.includes(name) && !existsSync(join(this.modules, name)),
    );
    const specs = missing.map((name) => `${name}@${declared[name]}`);
    if (specs.length) this.#npm('install', '--ignore-scripts', '--no-audit', '--no-fund', ...specs);
  }

  #npm(...args: string[]): string {
    return execaSync('npm', args, { cwd: this.#folder }).stdout;
  }
}
