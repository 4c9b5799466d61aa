// A template fails on a value that it is not given, so the values of the first release's templates are public.
import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';
import { test } from 'vitest';
import { expectSameEnding } from './resume.ts';

const released = brotliDecompressSync(readFileSync(new URL('../templates-1.json.br', import.meta.url)));

test.each(['task', 'plan-panel', 'review', 'fleet', 'auto'])(
  "%s ends the same with a project's copies of the first release's templates",
  (name) =>
    expectSameEnding(name, { after: 1 }, (box) =>
      box.write({ ...JSON.parse(released.toString()), '.git/info/exclude': '.lemnos/commands\n.lemnos/templates\n' }),
    ),
);
