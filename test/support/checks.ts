import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { openProject } from '../../lib/base/project.ts';
import { runCheck } from '../../lib/evidence/run-check.ts';
import { sandbox } from './index.ts';

export const signal = new AbortController().signal;

export const packageJson = (scripts: object) => JSON.stringify({ type: 'module', scripts });

/** A repository whose checks run in this process's environment. `packages` are linked from Lemnos's own. */
export function checkedProject(files: Record<string, string>, { packages = false } = {}) {
  const box = sandbox({ '.gitignore': 'node_modules\n__pycache__\ntarget\n', ...files });
  if (packages) symlinkSync(join(import.meta.dirname, '../../node_modules'), box.path('node_modules'));
  const project = openProject(box.root);
  const run = (command: string, check = {}, options = {}) =>
    runCheck(project, { command, gates: true, ...check }, signal, options);
  return { box, project, run };
}

/** A file of tests for a JavaScript runner: two rows of one name, of which the second fails, and one that is skipped. */
export const suite = (header: string) => `${header}
import assert from 'node:assert';
describe('sum', () => {
  for (const row of [1, 2]) it('adds', () => assert.equal(row, 1));
  it.skip('later', () => {});
  it('sees no hook', () => assert.doesNotMatch(JSON.stringify(process.env), /test-hook/));
});`;

export const SUITE = {
  'test/a.test.js > sum > adds': 'passed',
  'test/a.test.js > sum > adds (#2)': 'failed',
  'test/a.test.js > sum > later': 'skipped',
  'test/a.test.js > sum > sees no hook': 'passed',
};

/** Each test's status by its id. */
export const statuses = ({ cases = [] }) =>
  Object.fromEntries(cases.map(({ id, status, loadError }) => [id, loadError ? 'not loaded' : status]));
