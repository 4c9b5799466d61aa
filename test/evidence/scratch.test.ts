import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, test } from 'vitest';
import { projectWith } from '../support/evidence.ts';

// The projects here are shell scripts, which start far quicker than a test runner.
const RUN = 'for file in test/*.sh; do sh -e "$file" || exit 1; done';
const OLD = { 'src/value': 'old\n', 'test/a.sh': 'true\n' };
const change = (read = 'cat src/value') => ({ 'src/value': 'new\n', 'test/b.sh': `[ "$(${read})" = new ]\n` });
const copiesIn = (scratch) => readdirSync(scratch).filter((name) => !name.endsWith('.lock'));
// git renews the time of an object that it would otherwise write, so objects are listed by name only.
const listing = (folder) =>
  execaSync('find', [folder, '-path', '*/.git/objects/*', '-print', '-o', '-type', 'f', '-printf', '%p %s %T@\n'])
    .stdout;

test("the user's files and repository are left alone, even by a test that writes and commits", async () => {
  const meddle = `[ -z "$LEMNOS_COPIED_TO" ] || { touch junk node_modules/.cache/junk || true; git add -A; git -c user.name=T -c user.email=t@example.com commit -qm x; }\n`;
  const { box, evidenceFor, scratch } = projectWith({ ...OLD, 'test/a.sh': meddle, '.gitignore': 'node_modules\n' }, [
    RUN,
  ]);
  box.write({ 'node_modules/.cache/kept': '' });
  box.git('config', 'core.splitIndex', 'true');
  let before = '';
  const onProgress = () => {
    before ||= listing(box.root);
  };

  expect((await evidenceFor(change(), { onProgress })).level).toBe('proven');
  expect(listing(box.root)).toBe(before);
  expect(copiesIn(scratch)).toEqual([]);
});

test('a workspace link leads to the copy, from a project in a subfolder', async () => {
  const files = { '.gitignore': 'node_modules\n', 'packages/lib/value': 'old\n', 'packages/app/test/a.sh': 'true\n' };
  const { box, evidenceFor } = projectWith(files, [RUN], { folder: 'packages/app' });
  box.write({ 'node_modules/@acme/installed/value': 'new\n' });
  symlinkSync('../../packages/lib', box.path('node_modules/@acme/lib'));
  const evidence = await evidenceFor({
    'packages/lib/value': 'new\n',
    'packages/app/unused': 'x\n',
    'packages/app/test/b.sh': 'cd ../../node_modules/@acme\ncmp lib/value installed/value\n',
  });

  expect(evidence).toMatchObject({
    level: 'proven',
    provingTests: ['test/b.sh'],
    untested: [{ path: 'unused', line: 1 }],
  });
});

test('a check that names the project by its full path runs in the copy', async () => {
  const { box, checks, evidenceFor } = projectWith(OLD, [RUN]);
  checks[0].command = `cd "${box.root}" && ${RUN}`;

  expect((await evidenceFor(change())).level).toBe('proven');
});

test('an ignored file that the tests need is copied', async () => {
  const { box, evidenceFor } = projectWith({ ...OLD, '.gitignore': '.env\n', 'test/a.sh': '[ -f .env ]\n' }, [RUN]);
  box.write({ '.env': 'A=1\n' });

  expect((await evidenceFor({ 'src/value': 'new\n' })).proof).toBe('unproven');
  expect((await evidenceFor(change())).proof).toBe('proven');
});

test('output of an earlier run does not hide a proof', async () => {
  const { evidenceFor } = projectWith({ ...OLD, '.gitignore': 'dist\n' }, [`mkdir -p dist && cp src/* dist && ${RUN}`]);

  expect((await evidenceFor({ 'src/more': 'new\n', 'test/b.sh': 'grep -q new dist/more\n' })).level).toBe('proven');
});

test('an ignored build is made afresh where a script says how, and else is named as the obstacle', async () => {
  const { box, evidenceFor } = projectWith({ ...OLD, '.gitignore': 'dist\n' }, [RUN]);
  box.write({ 'dist/value': 'new\n' });

  expect(await evidenceFor(change('cat dist/value'))).toMatchObject({
    level: 'checked',
    proof: 'unknown',
    reason: 'The tests need files that git ignores, and dist/ may hold a build of the change.',
  });
  const manifest = JSON.stringify({ scripts: { build: 'mkdir -p dist && cp src/* dist' } });
  expect((await evidenceFor({ 'package.json': manifest })).level).toBe('proven');
});

test('a red run counts for nothing when the copy is red with the whole change too', async () => {
  const { box, evidenceFor } = projectWith({ ...OLD, 'test/a.sh': '[ -d ../home ]\n' }, [RUN]);

  expect(await evidenceFor(change())).toMatchObject({
    level: 'checked',
    proof: 'unknown',
    reason: `\`${RUN}\` is not green in a scratch copy of the project.`,
  });
  expect(box.git('worktree', 'list').split('\n')).toHaveLength(1);
});

const HANGS_IN_COPY = { ...OLD, 'test/a.sh': '[ -z "$LEMNOS_COPIED_TO" ] || sleep 600\n' };

test('running out of time leaves the work checked, and says so', async () => {
  const { evidenceFor, scratch } = projectWith(HANGS_IN_COPY, [RUN], { timeouts: { evidenceMinutes: 0.005 } });

  expect(await evidenceFor(change())).toMatchObject({
    level: 'checked',
    proof: 'unknown',
    reason: 'The cross-checks took over 0.005 minutes, the limit in timeouts.evidenceMinutes.',
  });
  expect(copiesIn(scratch)).toEqual([]);
});

test('a stop removes the copy, and the next run removes what a killed one left', async () => {
  const { evidenceFor, scratch } = projectWith(HANGS_IN_COPY, [RUN]);
  mkdirSync(join(scratch, '7/tree'), { recursive: true });
  writeFileSync(join(scratch, '7/tree/left'), '');
  const stop = new AbortController();
  const onProgress = () => setTimeout(() => stop.abort(new Error('Stopped')), 200);

  await expect(evidenceFor(change(), { signal: stop.signal, onProgress })).rejects.toThrow('Stopped');
  expect(copiesIn(scratch)).toEqual([]);
});

test('a copy that cannot be removed is passed over', async () => {
  const { evidenceFor, scratch } = projectWith(OLD, [RUN]);
  // A read-only folder would not hold root back, but a path that is too long for Node does.
  mkdirSync(scratch);
  execaSync('mkdir', ['-p', join(scratch, '1', `${'x'.repeat(200)}/`.repeat(25))]);

  const { level } = await evidenceFor(change()).finally(() => execaSync('rm', ['-rf', scratch]));
  expect(level).toBe('proven');
});

test('no check runs twice on one tree, even in a later round', async () => {
  const logged = `cat src/value >> "$TMPDIR/runs"; ${RUN}`;
  const { evidenceFor, scratch } = projectWith(OLD, [logged]);
  await evidenceFor(change('head -1 src/value'));
  await evidenceFor({ 'src/value': 'new\nmore\n' });

  expect(readFileSync(join(scratch, '../runs'), 'utf8').match(/old/g)).toHaveLength(1);
});

test('binary files, odd names and deletions are undone exactly', async () => {
  const { box, evidenceFor } = projectWith({ ...OLD, 'src/gone [1]': 'x\n' }, [RUN]);
  writeFileSync(box.path('src/lätin "1"'), Buffer.from([0xe4, 0, 0xff]));
  const evidence = await evidenceFor({ 'src/gone [1]': null, 'test/b.sh': '[ ! -e "src/gone [1]" ]\n' });

  expect(evidence).toMatchObject({ level: 'proven', untested: [{ path: 'src/lätin "1"', line: 1 }] });
});

test.each([
  ['a sparse checkout', (box) => box.git('sparse-checkout', 'set', '--sparse-index', 'src', 'test')],
  [
    'a filter that only the repository defines',
    (box) => {
      for (const way of ['clean', 'smudge']) box.git('config', `filter.hide.${way}`, 'tr a-z n-za-m');
      box.write({
        '.gitattributes': 'data/* filter=hide\n',
        'data/key': 'plain\n',
        'test/a.sh': 'grep plain data/key\n',
      });
    },
  ],
  [
    'a submodule',
    (box) => {
      box.git('-c', 'protocol.file.allow=always', 'submodule', 'add', '--quiet', box.root, 'module');
      box.write({ 'test/a.sh': 'grep old module/src/value\n' });
    },
  ],
])('%s is copied so that its tests run', async (_, arrange) => {
  const { box, evidenceFor } = projectWith({ ...OLD, 'far/away': 'x\n' }, [RUN]);
  arrange(box);
  box.commit('Arrange');

  expect(await evidenceFor(change())).toMatchObject({ level: 'proven', findings: [] });
});
