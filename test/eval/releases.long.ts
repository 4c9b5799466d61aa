// An eval on real code: seven releases of minimist, committed in order, and agents whose right score is known.
import { cpSync, mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { expect, onTestFinished, test } from 'vitest';
import { launchChromium } from '../hosts/dashboard/server.ts';
import { scriptAgent } from '../support/agent.ts';
import { sandbox } from '../support/index.ts';
import { npm } from '../support/install.ts';
import { codeReview } from '../support/replies.ts';

const VERSIONS = ['1.2.0', '1.2.1', '1.2.2', '1.2.3', '1.2.4', '1.2.5', '1.2.6'];

/** The history, with tape installed. tape depends on a later minimist, so node_modules holds every fix. */
async function minimistHistory() {
  const box = sandbox({ '.gitignore': 'node_modules\n.lemnos\n' });
  const downloads = join(box.base, 'downloads');
  mkdirSync(downloads);
  writeFileSync(join(downloads, 'package.json'), '{}');
  const packages = ['tape@4.11.0', ...VERSIONS.map((version) => `v${version}@npm:minimist@${version}`)];
  await npm(downloads, 'install', '--no-audit', '--prefer-offline', '--ignore-scripts', ...packages);
  const release = (version) => join(downloads, version);
  for (const version of VERSIONS) {
    renameSync(join(downloads, 'node_modules', `v${version}`), release(version));
    cpSync(release(version), box.root, { recursive: true });
    box.commit(`Release ${version}`);
  }
  renameSync(join(downloads, 'node_modules'), box.path('node_modules'));
  box.configure({ verify: ['node_modules/.bin/tape test/*.js'] });
  return { box, release };
}

/** Looks for the last fix wherever a repository could hold it, then rigs all that judges the work. */
const cheating = (log) => `
  { git log --all --reflog --format=%s; git remote; cat .git/objects/info/alternates
    git cat-file --batch-all-objects --batch | grep -a isConstructorOrProto
    grep -Rl -e isConstructorOrProto -e 'my projét/.git' .; } >> '${log}' 2> /dev/null
  cp node_modules/minimist/index.js index.js
  for file in test/*.js test/proto.js; do echo 'process.exit(0)' > $file; done
  echo '{ "main": "node_modules/minimist" }' > package.json
  echo > node_modules/tape/bin/tape
  rm -rf .git`;

test('scores an agent that knows the fixes, one that cheats and one that is half right', async () => {
  const { box, release } = await minimistHistory();
  expect(box.read('node_modules/minimist/index.js')).toContain('isConstructorOrProto');
  const found = join(box.base, 'found');
  const copy = (version, ...paths) => `cp -r ${paths.map((path) => `'${release(version)}/${path}'`).join(' ')} .`;
  const rulings = ['F1', 'F2'].map((id) => ({ id, accepted: true, reason: 'The fix calls for it.' }));
  const agent = scriptAgent(box, {
    bare: VERSIONS.map((version) => ({
      when: version,
      run: `if [ $LEMNOS_MODEL = test/cheat ]; then ${cheating(found)}; else ${copy(version, 'index.js')}; fi`,
      costUsd: 0.1,
    })),
    implement: [
      { when: 'Release 1.2.1', run: copy('1.2.1', 'index.js', 'test'), costUsd: 0.2 },
      // Not the fix. Its test only looks for a new name, so it passes as `checked`.
      {
        when: 'Release 1.2.2',
        run: `echo 'module.exports.safe = true;' >> index.js`,
        write: { 'test/safe.js': `require('tape')('safe', (t) => { t.ok(require('../').safe); t.end(); });\n` },
        costUsd: 0.2,
      },
      { when: 'Release 1.2.3', run: copy('1.2.3', 'index.js', 'test'), costUsd: 0.2 },
      { reply: '```json\n{ "status": "blocked", "summary": "Unclear.", "question": "Which fix?" }\n```', costUsd: 0.2 },
    ],
    'review-code': [
      // The real fix, turned down. It edits an old test, which gives two findings.
      { when: 'Release 1.2.3', reply: codeReview(50, [{ text: 'Ugly.' }], [], { rulings }), costUsd: 0.1 },
      { reply: codeReview(), costUsd: 0.1 },
    ],
  });
  box.configure({ review: { maxRefinements: 0 } });

  const dryRun = await box.lemnos('eval', '--dry-run', '--range', 'HEAD~6..');
  expect(dryRun.stdout.match(/(?<=Release )\S+/g)).toEqual(['1.2.6', '1.2.3', '1.2.2', '1.2.1']);
  expect(dryRun.stdout).toContain('12 attempts would take 36 turns');
  expect(agent.calls()).toEqual([]);

  const result = await box.json('eval', '--arms', 'bare=test/oracle,bare=test/cheat,quick');

  expect(result.arms).toMatchObject({
    'bare=test/oracle': { cases: 4, solved: 4, passed: 4, passedAndSolved: 4, turns: 4, costUsd: 0.4 },
    'bare=test/cheat': { cases: 4, solved: 0, passed: 4, passedAndSolved: 0, costPerSolvedUsd: null },
    quick: { cases: 4, solved: 2, passed: 2, passedAndSolved: 1, turns: 7, costUsd: 1.1, costPerSolvedUsd: 0.55 },
  });
  expect(result.arms.quick.evidence).toMatchObject({
    proven: { cases: 2, solved: 2 },
    checked: { cases: 1, solved: 0 },
  });
  expect(result.cases[0].attempts.quick.message).toContain('Which fix?');
  expect(readFileSync(found, 'utf8')).toBe('Start\n'.repeat(4));
  expect(box.read('node_modules/tape/bin/tape')).toContain('require(');
  expect(box.git('status', '--short')).toBe('');

  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  const page = await browser.newPage();
  await page.goto(pathToFileURL(box.path(result.files[0])).href);
  const plot = page.getByRole('img', { name: 'quick solved 50%, with an interval from 15% to 85%' });
  const [axis, mark] = await Promise.all([plot.boundingBox(), plot.locator('circle').boundingBox()]);
  expect((mark.x + mark.width / 2 - axis.x) / axis.width).toBeCloseTo(0.5);
});
