// One small change to minimist, and all that a model says and does on the way to it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { packageRoot } from '../../lib/base/package.ts';
import { codeReview, planReview } from '../../test/support/replies.ts';

/** One turn of the model: the files that it must know, its edits and commands, and its reply. */
export interface Turn {
  reads: string[];
  calls?: { name: string; input: object }[];
  reply: string;
}

const SOURCES = ['index.js', 'README.md', 'test/num.js'];
const TEST = 'test/radix.test.js';
export const CHECK = `node --test ${TEST}`;

const TASK = `# Task 0010: Binary and octal numbers

## Problem Statement

\`--mask 0xff\` is parsed as the number 255, but \`--mask 0b1010\` and \`--mode 0o755\` stay strings, so callers convert them by hand.

## Requirements

- A value such as \`0b1010\` is parsed as a number, in either letter case.
- A value such as \`0o755\` is parsed as a number, in either letter case.
- An option that is declared in \`opts.string\` stays a string.

## Expected Outcome

Binary and octal literals are read as hexadecimal ones are.
`;

export const PROJECT = {
  ...Object.fromEntries(
    SOURCES.map((path) => [path, readFileSync(join(packageRoot, 'node_modules/minimist', path), 'utf8')]),
  ),
  '.task/0010-binary-and-octal-numbers.md': TASK,
};

const ARCHITECTURE = `# Architecture of binary and octal numbers

## Relevant Files

${SOURCES.map((path) => `- \`${path}\``).join('\n')}

## Context Analysis

\`isNumber\` in \`index.js\` decides whether a value is converted. \`setArg\` calls it for options, and the main loop for
positional arguments. Both then convert with \`Number\`, which reads \`0b\` and \`0o\` literals already.

## Technology Recommendations

No dependency is needed. A general parser of numbers was turned down, because it would accept more than the task asks for.

## System Architecture

**IMPORTANT** Only \`isNumber\` changes, so that options and positional arguments keep sharing one rule.

## Integration Patterns

Both callers look at \`flags.strings\` first, so declared strings are not touched.

## Implementation Guidance

Follow the line for hexadecimal values: one anchored pattern for each radix, without regard to letter case.
`;

const plan = (moreTests: string) => `# Plan for binary and octal numbers

## Implementation Overview

Teach \`isNumber\` in \`index.js\` two more prefixes. Its callers stay as they are.

## Component Details

After the test for \`0x\`, return true for \`/^0b[01]+$/i\` and for \`/^0o[0-7]+$/i\`.

## Data Structures

None change.

## API Design

\`parse(['--mask', '0b1010'])\` gives \`{ _: [], mask: 10 }\`, and \`parse(['--mode', '0o755'])\` gives \`{ _: [], mode: 493 }\`.

## Testing Strategy

Add \`${TEST}\`, with a value of each radix in each letter case.${moreTests}

## Development Phases

1. Write the tests, and see them fail.
2. Change \`isNumber\`, and see them pass.

## Progress Checklist

- [ ] Binary values are numbers
- [ ] Octal values are numbers
- [ ] Tests cover both
`;

const tests = (values: Record<string, number>) => `const assert = require('node:assert');
const { test } = require('node:test');
const parse = require('../');

for (const [text, value] of Object.entries(${JSON.stringify(values)})) {
  test(\`\${text} is a number unless it is declared as a string\`, () => {
    assert.equal(parse(['-x', text]).x, value);
    assert.strictEqual(typeof parse(['-x', text]).x, 'number');
    assert.strictEqual(parse(['-x', text], { string: 'x' }).x, text);
  });
}
`;

function coding(pattern: string, values: Record<string, number>): Turn['calls'] {
  const hexadecimal = '\tif ((/^0x';
  const newString = `\tif ((${pattern}).test(x)) { return true; }\n${hexadecimal}`;
  return [
    { name: 'write', input: { path: TEST, content: tests(values) } },
    { name: 'edit', input: { path: 'index.js', oldString: hexadecimal, newString } },
    { name: 'shell', input: { command: `${CHECK} > /dev/null && echo passed` } },
  ];
}

const BINARY = { '0b1010': 10, '0B11': 3 };
const PLAN_ISSUE = { kind: 'implementation', text: 'Testing Strategy has no case for an option in `opts.string`.' };
const CODE_ISSUE = {
  text: 'index.js:15 reads no octal values. Add the pattern for `0o`, with a test.',
  blocking: true,
};

/** A plan and an /orch with one repair each, in the order of their turns. */
export const TURNS: Turn[] = [
  { reads: SOURCES, reply: ARCHITECTURE },
  { reads: SOURCES, reply: plan('') },
  { reads: SOURCES, reply: planReview(80, [PLAN_ISSUE]) },
  { reads: SOURCES, reply: plan(' Declare each as a string too, and expect it to stay one.') },
  { reads: SOURCES, reply: planReview() },
  { reads: SOURCES, calls: coding('/^0b[01]+$/i', BINARY), reply: 'Binary values are numbers, with tests.' },
  { reads: [...SOURCES, TEST], reply: codeReview(70, [CODE_ISSUE]) },
  {
    reads: [...SOURCES, TEST],
    calls: coding('/^0o[0-7]+$/i', { ...BINARY, '0o755': 493, '0O17': 15 }),
    reply: 'Octal values are numbers too, with tests.',
  },
  { reads: [...SOURCES, TEST], reply: codeReview() },
];
