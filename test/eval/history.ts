import { nodeTests } from '../support/evidence.ts';
import { sandbox } from '../support/index.ts';

export const source = (add: string, half: string) =>
  `export const add = (a, b) => ${add};\nexport const half = (a) => ${half};\n`;

export const tests = (bodies: Record<string, string>) =>
  nodeTests({ '../math.js': 'add, half' }, { zero: 'assert.equal(add(0, 0), 0)', ...bodies });

export const ADDS = { adds: 'assert.equal(add(2, 3), 5)' };
export const HALVES = { halves: 'assert.equal(half(3), 1.5)' };

/** A history with two fixes that can serve as cases, and two commits that cannot. */
export function mathHistory() {
  const box = sandbox({
    '.gitignore': '.lemnos/\n',
    'package.json': '{ "name": "math", "type": "module" }',
    'math.js': source('a - b', 'a >> 1'),
    'test/math.test.js': tests({}),
  });
  const commit = (message: string, files: Record<string, string>) => {
    box.write(files);
    box.commit(message);
    return box.git('rev-parse', 'HEAD');
  };
  const addFix = commit('Make add add <b>numbers</b>', {
    'math.js': source('a + b', 'a >> 1'),
    'test/math.test.js': tests(ADDS),
  });
  const refactoring = commit('Swap the operands', {
    'math.js': source('b + a', 'a >> 1'),
    'test/math.test.js': tests({ ...ADDS, even: 'assert.equal(half(4), 2)' }),
  });
  commit('Describe it', { 'README.md': '# math\n' });
  const halfFix = commit('Keep the fraction in half', {
    'math.js': source('b + a', 'a / 2'),
    'test/math.test.js': tests({ ...ADDS, ...HALVES }),
  });
  box.configure({ verify: ['node --test'] });
  return { box, addFix, refactoring, halfFix };
}
