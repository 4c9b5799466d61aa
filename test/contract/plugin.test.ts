// The plugin that `init` wrote stays in a project through an upgrade, and names these files of the installation.
import { existsSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { builtFile } from '../../lib/base/package.ts';

const IMPORTS = { 'plugin.js': 'createPlugin', 'tui.js': 'createTui', 'plugin-v1.js': 'createV1Plugin' };

test("all that the first release's plugin imports and starts is still there", async () => {
  const program = Object.entries(IMPORTS)
    .map(([file, name]) => `import { ${name} } from ${JSON.stringify(pathToFileURL(builtFile(file)))};`)
    .join('\n');

  await expect(execa(process.execPath, ['--input-type=module', '--eval', program])).resolves.toBeDefined();
  expect(existsSync(builtFile('bridge.js'))).toBe(true);
});
