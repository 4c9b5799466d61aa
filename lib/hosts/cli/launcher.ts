#!/usr/bin/env node
// The `lemnos` program. Scripts and agents call `lemnos ticket` in loops, so it alone starts from precompiled code.
import { enableSourceMaps, isDebugging } from '../../base/debug-mode.ts';
import { loadPrecompiled } from './precompiled.ts';

const argv = process.argv.slice(2);

if (isDebugging()) enableSourceMaps();

// The precompiled code has no source map.
if (argv[0] === 'ticket' && !isDebugging()) {
  loadPrecompiled(import.meta.dirname)
    .runCli(argv)
    .then((exitCode) => {
      process.exitCode = exitCode;
    });
} else {
  import('./main.ts');
}
