import { execa } from 'execa';
import { expect, test } from 'vitest';
import { nameOf } from '../../lib/fleet/merge-queue/integration.ts';
import { recordStart } from '../../lib/fleet/merge-queue/last-start.ts';
import { describeTaken, unacceptedWork } from '../../lib/fleet/merge-queue/unaccepted.ts';
import { openCheckout } from '../../lib/repo/git.ts';
import { sandbox } from '../support/index.ts';

/** T-1 makes two files. T-2 replaces the only line of one, and T-3 adds a line to a file of the user's. */
const FLEET = `
  land() { git add --all; git commit -m "feat($1): Work" -m "Lemnos-Ticket: $1\nLemnos-Job: job-$1"; git tag $1; }
  echo mine > mine.txt; git add --all; git commit -m Mine; git tag start
  git switch --create lemnos/integration
  echo 'const a = "one";' > a.js; echo first > b.js; land T-1
  echo second > b.js; land T-2
  sed -i '2a return null' code.js; land T-3
  git switch main`;
const SQUASH = 'git merge --squash lemnos/integration';

test.each([
  ['new commits', 'echo x > x; git add x; git commit -m X', 'T-1 T-2 T-3', /^$/],
  ['the same line elsewhere', `sed -i '4a return null' code.js; git commit -am X`, 'T-1 T-2 T-3', /^$/],
  [
    'a squash, then a deletion',
    `${SQUASH}; git commit -m S; git rm a.js b.js; git commit -m D`,
    '',
    /already: T-1, T-2, T-3/,
  ],
  ['a squash, then its revert', `${SQUASH}; git commit -m S; git revert --no-edit HEAD`, '', /already/],
  ['a squash through a formatter', `${SQUASH}; echo "const a='one'" > a.js; git commit -am S`, '', /already: T-1,/],
  [
    'a squash without a file',
    `${SQUASH}; git rm -f a.js; git commit -m S`,
    '',
    /took T-1 without it: its change to a.js/,
  ],
  ['a squash of the first two', 'git merge --squash T-2; git commit -m S', 'T-3', /already: T-1, T-2\./],
  ['a cherry-pick of the last', 'git cherry-pick T-3', 'T-1 T-2', /already: T-3\./],
  [
    'a merge, then a reset',
    'git merge T-3; git reset --hard T-2',
    '',
    /removed it from your branch: T-3\. .*cherry-pick/,
  ],
  [
    'a squash that an amend cuts down',
    `${SQUASH}; git commit -m S; git checkout start code.js; git commit --amend -m S`,
    '',
    /removed.*T-3/,
  ],
  [
    'an amend of the first commit',
    'git rm mine.txt; git commit --amend --allow-empty -m Less',
    'T-1 T-2 T-3',
    /^$/,
    true,
  ],
  [
    'a squash on the branch of the start',
    `${SQUASH}; git commit -m S; git switch -c old start`,
    '',
    /main has taken it/,
  ],
  ['a copy on any other branch', 'git branch backup T-3', 'T-1 T-2 T-3', /^$/],
])('after %s, only what the user has not taken is pending', async (_, script, pending, notes, isRewritten = false) => {
  const box = sandbox({ 'code.js': 'one\ntwo\nthree\nfour\nfive\n' });
  await execa('sh', ['-ec', `${FLEET}\n${script}`], { cwd: box.root, env: box.env, extendEnv: false });
  const checkout = await openCheckout(box.root);
  await recordStart(checkout, { branch: 'main', commit: 'start', taken: [] });

  const work = await unacceptedWork(checkout, 'lemnos/integration');

  expect([work.pending.map(nameOf).join(' '), work.foreign]).toEqual([pending, []]);
  expect(describeTaken(work.taken).join('\n')).toMatch(notes);
  expect(work.isStale).toBe(isRewritten || pending !== 'T-1 T-2 T-3');
});
