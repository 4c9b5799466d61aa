// A result is true of the tree in front of the user, whatever happened between a stop and a resume.
import { rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { PLAN_PATH } from '../support/documents.ts';
import { addTickets, landed } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';
import { orchProject, STOPS } from '../support/orch.ts';
import { codeReview } from '../support/replies.ts';

const implement = { write: { 'login.js': 'works\n' } };
const ISSUE = [{ text: 'No lockout' }];
const resume = (box) => box.json('resume', '--budget', '9');

async function stoppedBeforeReview(files = {}, verify = ['grep -q works login.js']) {
  const fix = { write: { 'login.js': 'works again\n' } };
  const project = orchProject({ implement: { ...implement, ...STOPS }, fix }, { verify }, files);
  project.box.commit('Configure');
  expect(await project.box.json('orch', '10', '--budget', '1')).toMatchObject({ outcome: 'stopped', cause: 'budget' });
  return project;
}

test('stashed work is said to be gone, costs nothing, and goes on once it is back, even after a gc', async () => {
  const { box, agent } = await stoppedBeforeReview();
  box.git('stash', '--include-untracked');
  box.git('gc', '--quiet', '--prune=now');
  expect(await resume(box)).toMatchObject({ outcome: 'stopped', message: expect.stringMatching(/login.js is gone/) });
  expect(agent.steps()).toEqual(['implement']);

  box.git('stash', 'pop');
  expect(await resume(box)).toMatchObject({ outcome: 'passed', verified: true, files: ['login.js'] });
  expect(box.git('for-each-ref', 'refs/lemnos')).toBe('');
});

test("a file broken during a stop is checked again, and the user's other edits are not the coder's", async () => {
  const { box, agent } = await stoppedBeforeReview({ 'a.txt': 'a\n' });
  box.write({ 'login.js': 'broken\n', 'a.txt': 'mine\n', 'new.txt': 'mine\n' });
  expect(await resume(box)).toMatchObject({ rounds: [{ score: null }, { passed: true }], files: ['login.js'] });
  expect(agent.calls().filter(({ prompt }) => prompt.includes('+mine'))).toEqual([]);
  expect(box.read('a.txt')).toBe('mine\n');
});

test("the user's edit to other lines of a file that the coder changed stays out of the diff", async () => {
  const lines = Array.from({ length: 20 }, (_, index) => `${index}\n`).join('');
  const implement = { run: 'sed -i s/^5$/coded/ a.txt', ...STOPS };
  const { box, agent } = orchProject({ implement }, {}, { 'a.txt': lines });
  await box.lemnos('orch', '10', '--budget', '1');
  box.write({ 'a.txt': box.read('a.txt').replace(/^1?7$/gm, 'mine') });
  await resume(box);
  expect(agent.calls('review-code')[0].prompt.match(/^\+\w+/gm)).toEqual(['+coded']);
});

test('an edit during the review is checked and reviewed before anything passes', async () => {
  const { box, agent } = orchProject({ implement, 'review-code': [{ write: { 'other.js': 'slipped in\n' } }, {}] });
  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', files: ['login.js'] });
  expect(agent.steps()).toEqual(['implement', 'review-code', 'review-code']);
  expect(agent.calls('review-code')[1].prompt).toMatch(/not the coder's:.*\+slipped in/s);
});

test('a tree that changes during every review never passes', async () => {
  const { box, agent } = orchProject({ implement, 'review-code': { run: 'echo more >> login.js' } });
  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'failed', cause: 'tree-changing' });
  expect(agent.calls('review-code')).toHaveLength(3);
});

test.each([
  ['a lower pass mark', { threshold: 80 }, 1],
  ['a new panel', { panels: { code: { lenses: ['tests', 'scope'] } } }, 2],
])('%s applies from the next round, whose tree is reviewed', async (_, review, reviews) => {
  const half = { write: { 'login.js': 'half\n' }, hang: true, ...STOPS };
  const { box } = orchProject({ implement, fix: half, 'review-code': codeReview(85, ISSUE) });
  await box.lemnos('orch', '10', '--budget', '1');
  const agent = scriptAgent(box, { fix: { write: { 'login.js': 'whole\n' } } });
  box.configure({ review });

  expect((await resume(box)).rounds).toMatchObject([{ passed: false, settings: { threshold: 90 } }, { passed: true }]);
  expect(agent.steps()).toEqual(['fix', ...Array(reviews).fill('review-code')]);
  expect(agent.calls('review-code')[0].prompt).toContain('+whole');
});

test.each([
  ['resumed', ['resume', '--budget', '9']],
  ['started again', ['orch', '10']],
])('with a corrected check, a run that is %s pays for no fix', async (_, command) => {
  const { box, agent } = await stoppedBeforeReview({}, ['tpyo']);
  box.configure({ verify: ['true'] });
  expect(await box.json(...command)).toMatchObject({ outcome: 'passed', verified: true });
  expect(agent.steps()).toEqual(['implement', 'review-code']);
});

test('a commit of other work during a turn is left alone, and fails nothing', async () => {
  const { box } = orchProject(
    { implement: { ...implement, run: 'git commit --quiet --message Mine a.txt' } },
    {},
    { 'a.txt': 'a' },
  );
  box.write({ 'a.txt': 'mine' });
  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', files: ['login.js'] });
  expect(box.git('log', '-1', '--format=%s')).toBe('Mine');
});

test('work that fell short is taken up again without what the user has done and committed since', async () => {
  const { box } = orchProject({ implement, 'review-code': codeReview(50, ISSUE) }, { review: { maxRefinements: 0 } });
  await box.lemnos('orch', '10');
  box.write({ 'mine.txt': '1', 'loose.txt': '1' });
  box.git('add', 'mine.txt');
  box.git('commit', '--quiet', '--message', 'Mine');
  const agent = scriptAgent(box);
  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', files: ['login.js'] });
  expect(agent.steps()).toEqual(['fix', 'review-code']);
});

test("a job lands no edit that was made to its worktree after the code's review", async () => {
  const box = sandbox();
  await addTickets(box, [{}]);
  const agent = scriptAgent(box, { 'review-stage': [{ write: { 'late.js': 'unseen\n' } }, {}] });
  expect(await box.json('fleet', 'run')).toMatchObject({
    outcome: 'passed',
    notes: expect.arrayContaining([expect.stringMatching(/^T-001: late.js changed during the read-only step/)]),
  });
  expect(agent.steps().slice(-2)).toEqual(['review-stage', 'review-code']);
  expect(agent.calls().at(-1).prompt).toContain('+unseen');
  expect([landed(box).length, box.git('for-each-ref', 'refs/lemnos')]).toEqual([1, '']);
});

test("after a stash, another branch's version of a file is not taken for the work", async () => {
  const { box, agent } = await stoppedBeforeReview({ 'login.js': 'old\n' });
  box.git('stash');
  box.git('switch', '--quiet', '--create', 'other');
  box.write({ 'login.js': 'works elsewhere\n' });
  box.commit('Other');
  expect([(await resume(box)).cause, agent.steps()]).toEqual(['work-gone', ['implement']]);
});

test('after a kill in a turn, work that is gone is not paid for, and the ticks of the coder do not count', async () => {
  const fix = { run: `sed -i 's/\\[ \\]/[x]/' ${PLAN_PATH}; touch "$HOME/ticked"`, hang: true };
  const { box } = orchProject({ implement, fix, 'review-code': codeReview(80, ISSUE) });
  const run = box.lemnos('orch', '10');
  await expect.poll(() => box.exists('../home/ticked')).toBe(true);
  run.kill('SIGKILL');
  await run;
  const agent = scriptAgent(box);
  rmSync(box.path('login.js'));
  expect([(await resume(box)).cause, agent.steps()]).toEqual(['work-gone', []]);

  box.write(implement.write);
  expect([(await resume(box)).outcome, box.read(PLAN_PATH)]).toEqual(['passed', expect.not.stringContaining('[x]')]);
});

test('work whose files change during every run of the checks is not called verified', async () => {
  const { box } = orchProject({ implement }, { verify: ['echo more >> a.txt'] }, { 'a.txt': '' });
  expect(await box.json('orch', '10')).toMatchObject({ verified: false, evidence: { level: 'unchecked' } });
});

test.each([
  ['a commit', 'echo mine > kept.txt; git add kept.txt; git commit --quiet --message Mine'],
  ['a file that git ignored', 'echo > .gitignore'],
])('the best round is not put back over %s', async (_, run) => {
  const { box } = orchProject(
    { implement, fix: { write: { 'login.js': 'worse\n' }, run }, 'review-code': [codeReview(85), codeReview(61)] },
    { review: { maxRefinements: 1 } },
    { '.gitignore': 'local.txt\n', 'kept.txt': 'old\n' },
  );
  box.write({ 'local.txt': 'mine' });
  expect(await box.json('orch', '10')).toMatchObject({
    score: 61,
    notes: expect.arrayContaining([expect.stringContaining('Round 1 did best')]),
  });
  expect([box.read('local.txt'), box.git('diff', 'kept.txt')]).toEqual(['mine', '']);
});
