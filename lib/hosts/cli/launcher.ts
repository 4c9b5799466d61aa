#!/usr/bin/env node
// The `lemnos` program. Scripts and agents call `lemnos ticket` in loops, so it alone starts from precompiled code.
import { loadPrecompiled } from './precompiled.ts';

const argv = process.argv.slice(2);

if (argv[0] === 'ticket') {
  loadPrecompiled(import.meta.dirname)
    .runCli(argv)
    .then((exitCode) => {
      process.exitCode = exitCode;
    });
} else {
  import('./main.ts');
}
