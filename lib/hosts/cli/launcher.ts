#!/usr/bin/env node
// The `lemnos` program. It starts from precompiled code, which saves more time than most commands take.
import { enableSourceMaps, isDebugging } from '../../base/debug-mode.ts';
import { loadPrecompiled } from './precompiled.ts';

const argv = process.argv.slice(2);

if (isDebugging()) enableSourceMaps();

// The precompiled code has no source map, and `--version` needs none of it.
if (isDebugging() || argv[0]?.startsWith('-')) {
  import('./main.ts');
} else {
  // `ticket archive` removes a worktree, with code that only the whole bundle has.
  loadPrecompiled(import.meta.dirname, argv[0] === 'ticket' && !argv.includes('archive') ? 'ticket-cli' : 'whole-cli')
    .runCli(argv)
    .then((exitCode) => {
      process.exitCode = exitCode;
    });
}
