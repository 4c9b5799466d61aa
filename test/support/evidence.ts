import { mkdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished, vi } from 'vitest';
import { Config } from '../../lib/base/config-schema.ts';
import { CheckCache } from '../../lib/evidence/check-cache.ts';
import { gating, runChecks } from '../../lib/evidence/checks.ts';
import { gatherEvidence } from '../../lib/evidence/gather.ts';
import { openCheckout } from '../../lib/repo/git.ts';
import { snapshot } from '../../lib/repo/snapshot.ts';
import { Sandbox } from './sandbox.ts';

/** A committed project with checks, to change and then gather evidence about. It has a temporary folder of its own. */
export function projectWith(files, verify, { folder = '', timeouts = {} } = {}) {
  const box = new Sandbox(files);
  const temporary = join(box.base, 'tmp');
  mkdirSync(temporary);
  vi.stubEnv('TMPDIR', temporary);
  vi.stubEnv('LEMNOS_COPIED_TO', '');
  onTestFinished(() => {
    vi.unstubAllEnvs();
    box.remove();
  });
  const project = { root: join(box.root, folder), config: Config.parse({ verify, timeouts }) };
  const cache = new CheckCache(join(box.base, 'cache'));
  const checks = gating(verify);

  /** Writes the files, or deletes those given as null, and runs the checks, which must be green. */
  async function evidenceFor(change, { signal = new AbortController().signal, onProgress = undefined } = {}) {
    for (const [file, text] of Object.entries(change)) {
      if (text === null) rmSync(box.path(file));
      else box.write({ [file]: text });
    }
    const checkout = await openCheckout(project.root);
    const range = { from: box.git('rev-parse', 'HEAD^{tree}'), to: await snapshot(checkout), ignoring: [] };
    const red = (await runChecks(project, checks, signal, { cache, tree: range.to })).find(({ passed }) => !passed);
    if (red) throw new Error(`${red.command} is red:\n${red.output}`);
    return gatherEvidence({ project, checkout, range, checks, cache, signal, onProgress });
  }
  return { box, project, cache, checks, evidenceFor, scratch: join(temporary, `lemnos-scratch-${process.getuid()}`) };
}

export const kindsOf = ({ findings }) => findings.map(({ kind }) => kind);

/** A file for node:test. `imports` maps each module to the names taken from it, and `tests` each title to a body. */
export function nodeTests(imports, tests, runner = 'node:test') {
  return [
    `import assert from 'node:assert';`,
    `import { test } from '${runner}';`,
    ...Object.entries(imports).map(([module, names]) => `import { ${names} } from '${module}';`),
    ...Object.entries(tests).map(([title, body]) => `test('${title}', () => {\n  ${body};\n});`),
    '',
  ].join('\n');
}
