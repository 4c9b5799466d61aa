import { expect, test } from 'vitest';
import { openProject } from '../../lib/base/project.ts';
import { gating, runChecks } from '../../lib/evidence/checks.ts';
import { MAX_PATCH_CHARS, reviewablePatch } from '../../lib/repo/diff.ts';
import { openCheckout } from '../../lib/repo/git.ts';
import { snapshot } from '../../lib/repo/snapshot.ts';
import { sandbox } from '../support/index.ts';

test("a check's output is cut in the middle", async () => {
  const [{ output, passed }] = await runChecks(
    openProject(sandbox().root),
    gating(['seq 1 200000; exit 1']),
    new AbortController().signal,
  );
  expect([passed, output.length < 13_000, output]).toEqual([
    false,
    true,
    expect.stringMatching(/^1\n2\n.*left out.*\n200000$/s),
  ]);
});

test('a patch names lockfiles and oversized files without showing them, whatever the diff settings', async () => {
  const box = sandbox();
  box.git('config', 'diff.noprefix', 'true');
  box.git('config', 'color.ui', 'always');
  box.git('init', '--quiet', 'nested');
  const checkout = await openCheckout(box.root);
  const from = await snapshot(checkout);
  box.write({ 'huge.txt': 'x\n'.repeat(MAX_PATCH_CHARS), 'yarn.lock': 'locked\n', 'é.js': 'small\n' });

  const patch = await reviewablePatch(checkout, { from, to: await snapshot(checkout), ignoring: [] });

  expect(patch).toMatch(
    /b\/huge.txt\n\[\d+ characters not shown.*b\/yarn.lock\n\[\d+ characters not shown.*\+\+\+ b\/é.js.*\+small/s,
  );
});
