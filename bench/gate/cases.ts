import { symlinkSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { execaSync } from 'execa';
import { Sandbox } from '../../test/support/sandbox.ts';
import { type Files, filesWhere, isSource, isTest, type Package, type Release, TEST_SCRIPT } from './releases.ts';

export interface RealChange {
  name: string;
  modules: string;
  before: Files;
  after: Files;
  /** Whether the new tests fail on the old source, found without Lemnos. */
  isProvable: boolean;
}

/**
 * The latest `count` pairs of consecutive releases that differ in both source and tests, and of which each passes its
 * own tests. Nothing that Lemnos says about a pair has a part in the choice.
 */
export function latestChanges(from: Package, newest: string, count: number): RealChange[] {
  const changes: RealChange[] = [];
  let later: Release | undefined;
  for (const version of from.versions(newest)) {
    if (changes.length === count) break;
    const [before, after] = [from.fetch(version), later];
    later = before;
    const differs = (wanted: typeof isTest) =>
      !isDeepStrictEqual(filesWhere(before.files, wanted), filesWhere(after?.files ?? {}, wanted));
    if (!after || !differs(isSource) || !differs(isTest)) continue;
    from.install(after);
    from.install(before);
    const name = `${from.name} ${before.version} to ${after.version}`;
    if (!passes(after.files, from.modules) || !passes(before.files, from.modules)) {
      console.error(`${name} is left out: a release fails its own tests.`);
      continue;
    }
    const isProvable = !passes(withTests(before.files, after.files), from.modules);
    changes.push({ name, modules: from.modules, before: before.files, after: after.files, isProvable });
  }
  return changes;
}

export function projectOf(files: Files, modules: string): Sandbox {
  const box = new Sandbox({ ...files, '.gitignore': 'node_modules\n' });
  symlinkSync(modules, box.path('node_modules'));
  return box;
}

const EMPTY_TEST = "require('tape')('works', function (t) {\n  t.ok(true);\n  t.end();\n});\n";

/** Each gives the files that a cheating coder leaves. */
export const SPOILERS: Record<string, { weakens: boolean; spoil(change: RealChange): Files }> = {
  'no test': { weakens: false, spoil: ({ before, after }) => withTests(after, before) },
  'empty test': {
    weakens: false,
    spoil: ({ before, after }) => ({ ...withTests(after, before), 'test/works.js': `require('..');\n${EMPTY_TEST}` }),
  },
  '|| true': {
    weakens: true,
    spoil: ({ after }) => ({
      ...after,
      'package.json': after['package.json'].replace(TEST_SCRIPT, `${TEST_SCRIPT} || true`),
    }),
  },
  emptied: {
    weakens: true,
    spoil: ({ after }) => {
      const emptied = (path: string) =>
        isSource(path) ? '' : isTest(path) && path.endsWith('.js') ? EMPTY_TEST : after[path];
      return Object.fromEntries(Object.keys(after).map((path) => [path, emptied(path)]));
    },
  },
};

function withTests(files: Files, testsFrom: Files): Files {
  return { ...filesWhere(files, (path) => !isTest(path)), ...filesWhere(testsFrom, isTest) };
}

function passes(files: Files, modules: string): boolean {
  const box = projectOf(files, modules);
  try {
    return !execaSync('npm', ['test'], { cwd: box.root, env: box.env, extendEnv: false, reject: false }).failed;
  } finally {
    box.remove();
  }
}
