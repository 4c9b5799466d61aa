import { mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { isAlive, scriptAgent } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { sandbox, writtenPid } from '../support/index.ts';

test('a kill during the cross-checks leaves no process, and the resumed run proves the work and clears the copy', async () => {
  const hangsOnce =
    '[ -z "$LEMNOS_COPIED_FROM" ] || [ -f "$LEMNOS_COPIED_FROM/pid" ] || { echo $$ > "$LEMNOS_COPIED_FROM/pid"; sleep 600; }';
  const box = sandbox({ ...withPlan, '.gitignore': 'pid\n', value: 'old\n', 'test/a.sh': `${hangsOnce}\n` });
  box.env.TMPDIR = join(box.base, 'tmp');
  mkdirSync(box.env.TMPDIR);
  const copies = () => readdirSync(join(box.env.TMPDIR, `lemnos-scratch-${process.getuid()}`)).filter(Number);
  box.configure({ verify: ['for file in test/*.sh; do sh "$file" || exit 1; done'] });
  const agent = scriptAgent(box, { implement: { write: { value: 'new\n', 'test/b.sh': 'grep new value\n' } } });

  const run = box.start(['orch', '10']);
  const pid = await writtenPid(box);
  run.kill('SIGKILL');
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect(copies()).toEqual(['1']);
  expect(box.read('value')).toBe('new\n');

  expect(await box.json('resume')).toMatchObject({ outcome: 'passed', evidence: { level: 'proven' } });
  expect(agent.steps()).toEqual(['implement', 'review-code']);
  expect(copies()).toEqual([]);
});
