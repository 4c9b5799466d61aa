import { testJourneys } from './journey.ts';

testJourneys({
  'a Node package in a monorepo, with uncommitted work': {
    folder: 'packages/shop',
    files: {
      '.gitignore': 'node_modules\n',
      'packages/shop/package.json': '{ "type": "module", "scripts": { "test": "node --test" } }',
      'packages/shop/notes.md': 'Committed.\n',
    },
    write: {
      '{ticket}.js': 'export default 2;\n',
      '{ticket}.test.js':
        "import assert from 'node:assert';\nimport { test } from 'node:test';\nimport value from './{ticket}.js';\ntest('{ticket}', () => assert.equal(value, 2));\n",
    },
    prepare(box) {
      box.write({ 'packages/shop/notes.md': 'Mine.\n', 'staged.txt': 'Mine too.\n' });
      box.git('add', 'staged.txt');
    },
    level: 'proven',
    untouched: [' M packages/shop/notes.md', 'A  staged.txt'],
  },
});
