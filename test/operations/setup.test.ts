import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { packageRoot } from '../../lib/base/package.ts';
import { scriptAgent } from '../support/agent.ts';
import { taskFile, withFeature, withPlan } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';

test('init can be run again, commits no path of this machine, and uninstall undoes it', async () => {
  const box = sandbox();
  expect((await box.json('init')).files).toContain('.lemnos/config.json');
  expect((await box.json('init')).files).toEqual([]);
  const toCommit = box.git('ls-files', '--others', '--exclude-standard').split('\n');
  expect(toCommit.filter((file) => box.read(file).includes(packageRoot) || box.read(file).includes(box.base))).toEqual(
    [],
  );
  expect((await box.lemnos('status')).exitCode).toBe(0);

  await box.lemnos('uninstall');
  expect(box.list('.')).toEqual(['.git']);
});

test("init and uninstall leave the user's files alone", async () => {
  const mine = {
    '.lemnos/config.json': '// mine\n{ "budgetUsd": 3, }',
    'opencode.jsonc': '// mine\n{}',
    '.opencode/plugins/other.js': '',
  };
  const box = sandbox(mine);
  await box.lemnos('init');
  await box.lemnos('uninstall');
  expect(box.git('diff')).toBe('');

  box.write({ '.opencode/plugins/lemnos/index.ts': 'mine' });
  expect(await box.lemnos('init')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('was not written by Lemnos'),
  });
  expect(box.read('.opencode/plugins/lemnos/index.ts')).toBe('mine');
});

test("--global installs under the user's config, whose settings lie under the project's", async () => {
  const box = sandbox();
  await box.lemnos('init', '--global');
  expect([existsSync(join(box.home, '.config/opencode/plugins/lemnos/index.ts')), box.list('.')]).toEqual([
    true,
    ['.git'],
  ]);

  const agent = scriptAgent(box);
  box.write({ '../home/.config/lemnos/config.json': '{ "tiers": { "medium": "a/user", "high": "a/user" } }' });
  box.configure({ tiers: { high: 'a/project' } });
  await box.lemnos('feature', 'x');
  expect(agent.calls().map(({ model }) => model)).toEqual(['a/user', 'a/user', 'a/project']);
});

test.each([
  ['{\n"budgetUsd": 1\n"verify": []}', 'CommaExpected on line 3'],
  ['{ "budgetUSD": 1 }', 'Unrecognized key: "budgetUSD"'],
  ['{ "review": { "threshold": 900 } }', 'review.threshold'],
])('the config %j is refused with its cause', async (config, cause) => {
  const box = sandbox({ '.lemnos/config.json': config });
  expect(await box.lemnos('task', 'x')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  expect(await box.lemnos('doctor')).toMatchObject({ exitCode: 1, stdout: expect.stringContaining(cause) });
});

test('doctor warns of a clash and fails on a cycle', async () => {
  const box = sandbox({ '.task/10-a.md': taskFile('A', '\n## Dependencies\n\nb\n'), '.task/10-b.md': taskFile('B') });
  scriptAgent(box);
  expect(await box.lemnos('doctor')).toMatchObject({ exitCode: 0, stdout: expect.stringContaining('share the id 10') });
  box.write({ '.task/10-b.md': taskFile('B', '\n## Dependencies\n\na\n') });
  expect(await box.lemnos('doctor')).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('wait for each other'),
  });
});

test('status shows states, scores, progress and the graph', async () => {
  const box = sandbox({
    ...withPlan,
    ...withFeature,
    '.task/100_1_10-a.md': taskFile('Say "hi"', '\n## Dependencies\n\nuser-login\n'),
  });
  expect((await box.lemnos('status')).stdout.split('\n').map((line) => line.replace(/ +/g, ' '))).toEqual([
    'ID TITLE STATE SCORE PROGRESS DEPENDS ON',
    '100 Accounts decomposed ░░░░░░░░░░ 0/1',
    ' 100_1_10 Say "hi" new - - 0010',
    '0010 User login planned unscored ░░░░░░░░░░ 0/2',
  ]);
  expect((await box.lemnos('status', '--mermaid')).stdout).toBe(
    'graph TD\n  n0["0010 User login (planned)"]\n  n1["100_1_10 Say #34;hi#34; (new)"]\n  n0 --> n1',
  );
});
