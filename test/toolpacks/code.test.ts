import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readImports } from '../../lib/toolpacks/code/imports.ts';
import { categoryOf } from '../../lib/toolpacks/code/spdx.ts';
import { sandbox } from '../support/index.ts';
import { toolsOf } from './client.ts';

const APP = {
  '.gitignore': 'dist\n',
  'README.md': 'Hi\n',
  'package.json': '{}',
  'dist/out.js': "import '../src/db/index.ts';\n",
  'src/db/index.ts': "import pg from 'pg';\nimport fs from 'node:fs';\nexport * from '../web/types.js';\n",
  'src/web/types.ts': "// import './page.ts';\n",
  'src/web/page.ts': "import {\n  a,\n} from '../db';\nawait import('@acme/ui/button');\n",
  'src/web/api.ts': "require('../db/index.ts');\n",
  'tool/main.go': 'package main\n',
  'tool/logo.png': '\0\n\n',
};

test('the map counts what git sees, and follows no link', async () => {
  const box = sandbox(APP);
  symlinkSync('../README.md', box.path('tool/link.md'));
  const map = await (await toolsOf(box, 'code'))('code_repo_map', {});
  expect(map).toMatchObject({ file_count: 9, manifests: ['package.json'], guides: ['README.md'] });
  expect(map.folders.map(Object.values)).toEqual([
    ['.', 3, 3],
    ['src/db', 1, 3],
    ['src/web', 3, 6],
    ['tool', 2, 1],
  ]);
  expect(map.most_imported[0]).toEqual({ file: 'src/db/index.ts', importers: 2 });
  expect((await box.lemnos('code', 'repo-map', 'src')).stdout).toMatch(/^web +3 +6$/m);
});

test('dependencies show edges, a cycle, packages and the reach of a change', async () => {
  const call = await toolsOf(sandbox(APP), 'code');
  expect(await call('code_dependencies', { file: 'src/web/types.ts' })).toMatchObject({
    edges: [
      { from: 'src/db', to: 'src/web', imports: 1, example: 'src/db/index.ts imports src/web/types.ts' },
      { from: 'src/web', to: 'src/db', imports: 2 },
    ],
    cycle: ['src/db', 'src/web', 'src/db'],
    external: [{ name: 'pg' }, { name: '@acme/ui' }],
    unread_types: ['.go'],
    impact: { direct_count: 1, affected: ['src/db/index.ts', 'src/web/api.ts', 'src/web/page.ts'] },
  });
  expect(await call('code_dependencies', { depth: 1 })).toMatchObject({ edges: [], cycle: null });
  expect((await call('code_dependencies', { file: 'dist/out.js' })).error).toContain('git ignores it');
  expect((await call('code_dependencies', { path: 'nowhere' })).error).toContain('There is no folder');
});

test('Python and C++ imports resolve, and a namesake is not taken for the standard library', () => {
  const files = {
    'py/app/__init__.py': '',
    'py/app/logging.py': '',
    'py/app/db.py': '',
    'py/app/web/views.py': 'import logging, yaml as y\nfrom .. import db\nfrom app.logging import (\n  a,\n)\n',
    'include/lib/a.hpp': '',
    'src/time.h': '',
    'src/a.cpp': '#include <lib/a.hpp>\n#include <time.h>\n#include "time.h"\n#include <fmt/core.h>\n',
  };
  const found = readImports(sandbox(files).root, Object.keys(files)).map(({ to, external }) =>
    external ? `<${to}>` : to,
  );
  expect(found).toEqual([
    '<logging>',
    '<yaml>',
    'py/app/db.py',
    'py/app/logging.py',
    'include/lib/a.hpp',
    '<time.h>',
    'src/time.h',
    '<fmt>',
  ]);
});

test.each([
  ['(MIT OR GPL-3.0-only)', 'permissive'],
  ['MIT AND LGPL-2.1+', 'weak-copyleft'],
  ['MIT OR ISC AND GPL-2.0', 'permissive'],
  ['(MIT OR ISC) AND AGPL-3.0', 'copyleft'],
  ['Apache-2.0 WITH LLVM-exception', 'permissive'],
  ['Apache-2.0 WITH Commons-Clause', 'unknown'],
  ['BSD AND LGPL', 'weak-copyleft'],
  ['mit or Custom', 'permissive'],
  ['LicenseRef-MIT', 'unknown'],
  ['UNLICENSED', 'restricted'],
  ['CC-BY-NC-4.0', 'restricted'],
  ['MIT but not for you', 'unknown'],
  ['(MIT', 'unknown'],
  ['', 'unknown'],
])('the licence %j is %s', (expression, category) => {
  expect(categoryOf(expression)).toBe(category);
});

test('licences come from the lockfile and the virtual environment, and what was not read is named', async () => {
  const packages = {
    '': { name: 'mine' },
    'node_modules/a': { version: '1', license: 'MIT' },
    'node_modules/a/node_modules/@s/b': { version: '2', license: 'GPL-3.0' },
    'node_modules/old': { version: '3' },
    'node_modules/tool': { version: '4', dev: true },
  };
  const box = sandbox({
    'package.json': '{}',
    'package-lock.json': JSON.stringify({ packages }),
    'node_modules/old/package.json': '{ "licenses": [{ "type": "ISC" }] }',
    '.venv/lib/python3.11/site-packages/c-5.dist-info/METADATA':
      'Name: c\nVersion: 5\nClassifier: License :: OSI Approved :: Mozilla Public License 2.0 (MPL 2.0)\n\nLicense: MIT',
    'Cargo.toml': '',
    'vendor/z/COPYING': '',
    '.gitignore': 'node_modules\n.venv',
  });
  expect(await box.json('code', 'licenses')).toMatchObject({
    package_count: 4,
    packages: [
      { name: '@s/b', category: 'copyleft' },
      { name: 'c', version: '5', category: 'weak-copyleft' },
    ],
    unread_manifests: ['Cargo.toml'],
    license_files: ['vendor/z/COPYING'],
  });
  expect((await box.lemnos('code', 'licenses', '--dev')).stdout).toMatch(/^tool +4 +none$/m);
  box.write({ 'package-lock.json': '<<<<<<<' });
  expect(await box.lemnos('code', 'licenses')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('package-lock.json'),
  });
});

test("without npm's lockfile, licences come from what is installed", async () => {
  const box = sandbox({
    'node_modules/.pnpm/a@1/node_modules/a/package.json': '{ "name": "a", "version": "1", "license": "MIT" }',
    'node_modules/.pnpm/b@1/node_modules/@s/b/package.json':
      '{ "name": "@s/b", "version": "1", "license": "SSPL-1.0" }',
  });
  symlinkSync('.pnpm/a@1/node_modules/a', box.path('node_modules/a'));
  expect((await box.json('code', 'licenses', '--all')).packages.map(({ name }) => name)).toEqual(['@s/b', 'a']);
});
