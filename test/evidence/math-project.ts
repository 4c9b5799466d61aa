// A small project on node:test, with a fault in `max`.
import { nodeTests } from '../support/evidence.ts';

const ADD = 'export function add(a, b) {\n  return a + b;\n}\n';
export const BUGGY = `${ADD}export function max(a, b) {\n  return a;\n}\n`;
export const FIXED = BUGGY.replace('return a;', 'return a > b ? a : b;');
export const ADDS = { adds: 'assert.equal(add(1, 2), 3)' };
export const testsOf = (tests, names = 'add, max') => nodeTests({ '../math.mjs': names }, tests);
export const START = { 'math.mjs': BUGGY, 'test/add.test.mjs': testsOf(ADDS, 'add') };
export const MAX_TEST = { 'test/max.test.mjs': testsOf({ 'takes the larger': 'assert.equal(max(1, 2), 2)' }) };
