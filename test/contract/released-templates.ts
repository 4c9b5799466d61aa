import { readFileSync } from 'node:fs';
import { brotliDecompressSync } from 'node:zlib';

/** A project's copies of the first release's templates, by path. */
export const releasedTemplates = JSON.parse(
  brotliDecompressSync(readFileSync(new URL('templates-1.json.br', import.meta.url))).toString(),
);
