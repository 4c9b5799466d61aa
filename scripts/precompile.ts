import { execFileSync } from 'node:child_process';
import { chmod, mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type BuildOptions, build, buildSync, type Plugin } from 'esbuild';
import { type Bundle, filesOf } from '../lib/hosts/cli/precompiled.ts';

/** The optional peers, which stay out of every bundle. */
export const EXTERNAL = ['@temporalio/*', 'playwright-core'];

const EXPORT_CLI = `export const { runCli } = require('./lib/hosts/cli/cli.ts');`;

/** Answers the one turn of the warm-up. */
const TASK = { title: 'One', problem: 'Two', requirements: ['Three'], outcome: 'Four' };
const WARM_UP_CONFIG = {
  engine: { type: 'command', command: [process.execPath, '--print', JSON.stringify(JSON.stringify(TASK))] },
};

interface BundleSpec {
  entry: string;
  options: BuildOptions;
  /** Commands that are run once, so that the cache holds the functions that they call. */
  warmUp: string[];
}

// CommonJS, because Node 20 caches the compiled code of scripts only, and starts sooner without its module loader.
const COMMON_JS: BuildOptions = {
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  define: { 'import.meta.dirname': '__dirname' },
};

const builtCli: Plugin = {
  name: 'built-cli',
  setup: ({ onResolve }) => onResolve({ filter: /main\.ts$/ }, () => ({ path: './cli.js', external: true })),
};

/** Leaves out what only other commands load. */
const ticketsOnly: Plugin = {
  name: 'tickets-only',
  setup: ({ onResolve }) =>
    onResolve({ filter: /./ }, ({ kind, path }) =>
      kind === 'dynamic-import' && !/\/(tickets\/index|board-pages|lock)\.ts$/.test(path) ? { external: true } : null,
    ),
};

const BUNDLES: Record<Bundle, BundleSpec> = {
  'ticket-cli': {
    // Compiling a schema pays only where it is used many times.
    entry: `import { config } from 'zod'; config({ jitless: true }); ${EXPORT_CLI}`,
    options: { plugins: [ticketsOnly] },
    warmUp: [
      'ticket create --title One --stage design --labels a',
      'ticket add-todo T-001 --text Two',
      'ticket add-comment T-001 --comment Three',
      'ticket update T-001 --status sprint-backlog',
      'ticket list',
      'ticket readiness',
      'ticket claim --role developer',
      'ticket get T-001',
    ],
  },
  'whole-cli': {
    entry: EXPORT_CLI,
    options: {
      external: EXTERNAL,
      // A script has no `import()`. The modules behind one still start only when they are asked for.
      supported: { 'dynamic-import': false },
      define: { ...COMMON_JS.define, 'import.meta.url': '__filename' },
    },
    warmUp: ['task One', 'ticket create --title One', 'fleet status'],
  },
};

/** Builds the `lemnos` program into `folder`, with its bundles and their V8 code caches. */
export async function precompile(folder: string): Promise<void> {
  const launcher = join(folder, 'lemnos.cjs');
  await build({ ...COMMON_JS, entryPoints: ['lib/hosts/cli/launcher.ts'], outfile: launcher, plugins: [builtCli] });
  await chmod(launcher, 0o755);
  for (const [bundle, { entry, options, warmUp }] of Object.entries(BUNDLES) as [Bundle, BundleSpec][]) {
    await build({
      ...COMMON_JS,
      stdin: { contents: entry, resolveDir: '.' },
      outfile: filesOf(folder, bundle).code,
      minify: true,
      banner: { js: '(function (require, __filename, __dirname, module) {' },
      footer: { js: 'return module.exports; })' },
      ...options,
    });
    await writeCodeCache(resolve(folder), bundle, warmUp);
  }
}

/** In a plain Node process, because V8 refuses a cache that was made under other flags. */
async function writeCodeCache(folder: string, bundle: Bundle, warmUp: string[]): Promise<void> {
  const project = await mkdtemp(join(tmpdir(), 'lemnos-build-'));
  // Marks the top, so that no store in a folder above is found.
  await mkdir(join(project, '.git'));
  await mkdir(join(project, '.lemnos'));
  await writeFile(join(project, '.lemnos/config.json'), JSON.stringify(WARM_UP_CONFIG));
  const contents = `import { writeFileSync } from 'node:fs';
import { loadPrecompiled } from './lib/hosts/cli/precompiled.ts';
const { runCli, script } = loadPrecompiled(${JSON.stringify(folder)}, '${bundle}');
(async () => {
  for (const line of ${JSON.stringify(warmUp)}) if (await runCli(line.split(' '))) process.exit(1);
  writeFileSync(${JSON.stringify(filesOf(folder, bundle).cache)}, script.createCachedData());
})();`;
  try {
    const input = buildSync({ ...COMMON_JS, stdin: { contents, resolveDir: '.' }, write: false }).outputFiles[0]?.text;
    execFileSync(process.execPath, ['-'], { input, cwd: project, env: { XDG_CONFIG_HOME: project }, stdio: 'pipe' });
  } finally {
    await rm(project, { recursive: true });
  }
}
