import { execFileSync } from 'node:child_process';
import { chmod, mkdir, mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { type BuildOptions, build, buildSync, type Plugin } from 'esbuild';
import { BUNDLE, CODE_CACHE } from '../lib/hosts/cli/precompiled.ts';

/** Run once, so that the cache holds the functions that these commands call. */
const WARM_UP = [
  'create --title One --stage design --labels a',
  'add-todo T-001 --text Two',
  'add-comment T-001 --comment Three',
  'update T-001 --status sprint-backlog',
  'list',
  'readiness',
  'claim --role developer',
  'get T-001',
];

// Compiling a schema pays only where it is used many times.
const TICKET_CLI = `import { config } from 'zod';
config({ jitless: true });
export const { runCli } = require('./lib/hosts/cli/cli.ts');`;

// CommonJS, because Node 20 caches the compiled code of scripts only, and starts sooner without its module loader.
const COMMON_JS: BuildOptions = {
  bundle: true,
  format: 'cjs',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  define: { 'import.meta.dirname': '__dirname' },
};

/** Builds the `lemnos` program into `folder`, with the bundle and the V8 code cache of its ticket commands. */
export async function precompile(folder: string): Promise<void> {
  const launcher = join(folder, 'lemnos.cjs');
  await build({ ...COMMON_JS, entryPoints: ['lib/hosts/cli/launcher.ts'], outfile: launcher, plugins: [builtCli] });
  await chmod(launcher, 0o755);
  await build({
    ...COMMON_JS,
    stdin: { contents: TICKET_CLI, resolveDir: '.' },
    outfile: join(folder, BUNDLE),
    minify: true,
    banner: { js: '(function (require, __filename, __dirname, module) {' },
    footer: { js: 'return module.exports; })' },
    plugins: [ticketsOnly, directAddon],
  });
  await warmUp(resolve(folder));
}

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

/** Names the lock's binary outright: its package would search for it for longer than a ticket takes to change. */
const directAddon: Plugin = {
  name: 'direct-addon',
  setup: ({ onLoad }) =>
    onLoad({ filter: /fs-native-extensions[/\\]binding\.js$/ }, () => ({
      contents: `const target = process.platform + '-' + process.arch;
module.exports = require(['fs-native-extensions/prebuilds', target, 'fs-native-extensions.node'].join('/'));`,
    })),
};

/** In a plain Node process, because V8 refuses a cache that was made under other flags. */
async function warmUp(folder: string): Promise<void> {
  const project = await mkdtemp(join(tmpdir(), 'lemnos-build-'));
  // Marks the top, so that no store in a folder above is found.
  await mkdir(join(project, '.git'));
  const contents = `import { writeFileSync } from 'node:fs';
import { loadPrecompiled } from './lib/hosts/cli/precompiled.ts';
const { runCli, script } = loadPrecompiled(${JSON.stringify(folder)});
(async () => {
  for (const line of ${JSON.stringify(WARM_UP)}) if (await runCli(['ticket', ...line.split(' ')])) process.exit(1);
  writeFileSync(${JSON.stringify(join(folder, CODE_CACHE))}, script.createCachedData());
})();`;
  try {
    const input = buildSync({ ...COMMON_JS, stdin: { contents, resolveDir: '.' }, write: false }).outputFiles[0]?.text;
    execFileSync(process.execPath, ['-'], { input, cwd: project, env: { XDG_CONFIG_HOME: project }, stdio: 'pipe' });
  } finally {
    await rm(project, { recursive: true });
  }
}
