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

/** Each test's status by its id. */
export const statuses = ({ cases = [] }) =>
  Object.fromEntries(cases.map(({ id, status, loadError }) => [id, loadError ? 'not loaded' : status]));
