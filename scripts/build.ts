import { chmod, rm, writeFile } from 'node:fs/promises';
import { build } from 'esbuild';
import * as z from 'zod';
import { Config } from '../lib/base/config-schema.ts';
import { buildDashboard } from './dashboard.ts';
import { thirdPartyNotices } from './notices.ts';
import { EXTERNAL, precompile } from './precompile.ts';

await rm('dist', { recursive: true, force: true });

// Bundled, because resolving hundreds of modules would cost more than most commands do.
// Split, so that a command loads only the chunks it uses.
const { metafile } = await build({
  entryPoints: {
    cli: 'lib/hosts/cli/main.ts',
    index: 'lib/index.ts',
    background: 'lib/hosts/cli/background.ts',
    bridge: 'lib/hosts/opencode/bridge.ts',
    plugin: 'lib/hosts/opencode/plugin.ts',
    'plugin-v1': 'lib/hosts/opencode/plugin-v1.ts',
    tui: 'lib/hosts/opencode/tui.ts',
    'sandbox-plugin/index': 'lib/hosts/opencode/sandbox-plugin.ts',
    'claude-hook': 'lib/sandbox/claude-hook.ts',
    notifier: 'lib/base/notifier.ts',
    reaper: 'lib/base/reaper.ts',
    'browser-driver': 'lib/evidence/browser/driver/main.ts',
  },
  // As deep as lib/base, so that `packageRoot` holds for both.
  outdir: 'dist/lib',
  bundle: true,
  splitting: true,
  minify: true,
  // Read only under LEMNOS_DEBUG=1. Without the sources' text, they are a third of the size.
  sourcemap: true,
  sourcesContent: false,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  mainFields: ['module', 'main'],
  external: EXTERNAL,
  // What the bundled CommonJS packages expect to find.
  banner: {
    js: `import { createRequire as __createRequire } from 'node:module';
const require = __createRequire(import.meta.url), __filename = import.meta.filename;`,
  },
  metafile: true,
});

// On its own, because Temporal's sandbox would refuse the banner.
await build({
  entryPoints: ['lib/fleet/executors/temporal/workflows.ts'],
  outfile: 'dist/lib/temporal-workflows.js',
  bundle: true,
  format: 'esm',
  packages: 'external',
});

// On their own, because they run inside the user's test runners.
const reporters = 'lib/evidence/reports/javascript';
const inRunner = { bundle: true, platform: 'node', target: 'node14' } as const;
await build({ ...inRunner, entryPoints: [`${reporters}/hook.ts`], outfile: 'dist/lib/test-hook.cjs' });
await build({ ...inRunner, entryPoints: [`${reporters}/*-reporter.ts`], outdir: 'dist/lib', format: 'esm' });

await chmod('dist/lib/cli.js', 0o755);
await precompile('dist/lib');
await writeFile('dist/config.schema.json', JSON.stringify(z.toJSONSchema(Config, { io: 'input' }), null, 2));
const bundled = [...Object.keys(metafile.inputs), ...(await buildDashboard('dist/dashboard'))];
await writeFile('dist/THIRD_PARTY_NOTICES.md', await thirdPartyNotices(bundled));
