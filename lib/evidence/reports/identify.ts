import { realpathSync } from 'node:fs';
import { isAbsolute } from 'node:path';
import { portablePath } from '../../base/files.ts';
import type { ReportedTest, TestCase } from './test-case.ts';

/** Gives each test an id that does not depend on where the project lies. Tests that share a name are numbered. */
export function identify(tests: ReportedTest[], root: string): TestCase[] {
  const realRoot = realpathSync(root);
  const seen = new Map<string, number>();
  return tests.map(({ names, file: path, status, loadError }) => {
    const file = path && isAbsolute(path) ? portablePath(path.startsWith(root) ? root : realRoot, path) : path;
    const name = [file, ...names].filter(Boolean).join(' > ').replaceAll(realRoot, '.').replaceAll(root, '.');
    const count = (seen.get(name) ?? 0) + 1;
    seen.set(name, count);
    return {
      id: count > 1 ? `${name} (#${count})` : name,
      ...(file && { file }),
      status,
      ...(loadError && { loadError }),
    };
  });
}
