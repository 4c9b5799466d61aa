import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { PLAN_PATH, TASK_PATH, withPlan, withTask } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { codeReview, plan } from '../support/replies.ts';

function project(script, settings = { verify: ['true'] }, files = withPlan) {
  const box = sandbox(files);
  const agent = scriptAgent(box, script);
  box.configure(settings);
  return { box, agent };
}

test("the reviewer sees new files but not the user's edits, and git is untouched", async () => {
  const { box, agent } = project(
    { implement: { write: { 'new file.js': 'by the coder\n' }, run: 'echo more >> a.txt' } },
    undefined,
    {
      ...withPlan,
      'a.txt': `${'line\n'.repeat(10)}`,
    },
  );
  box.write({
    'staged.txt': 'mine: staged\n',
    'loose.txt': 'mine: untracked\n',
    'a.txt': `mine: edited\n${'line\n'.repeat(10)}`,
  });
  box.git('add', 'staged.txt');
  const gitState = () => [readFileSync(box.path('.git/index')), box.git('for-each-ref'), box.git('stash', 'list')];
  const before = gitState();

  expect(await box.json('orch', TASK_PATH, `./${PLAN_PATH}`)).toMatchObject({
    outcome: 'passed',
    score: 95,
    verified: true,
    files: ['a.txt', 'new file.js'],
  });

  expect(agent.calls().map(({ step, access }) => `${step} ${access}`)).toEqual(['implement write', 'review-code read']);
  expect(agent.calls('review-code')[0].prompt).toMatch(/\+more.*\+by the coder/s);
  expect(agent.calls('review-code')[0].prompt).not.toMatch(/^\+mine/m);
  expect(gitState()).toEqual(before);
});

test('a red check goes back to the coder with its output, and no review is paid for', async () => {
  const { box, agent } = project({}, { verify: ['echo "CI is $CI"; grep -q fixed login.js'] });
  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', rounds: [{ score: null }, { score: 95 }] });
  expect(agent.steps()).toEqual(['implement', 'fix', 'review-code']);
  expect(agent.calls('fix')[0].prompt).toContain('CI is 1');
});

test.each([
  ['red checks', {}, { verify: ['false'] }],
  ['a check that hangs', {}, { verify: ['sleep 600'], timeouts: { checkMinutes: 0.002 } }],
  [
    'an empty diff',
    { implement: 'All done!', fix: { write: { '.task/note.md': 'Really.' } } },
    { verify: ['true'] },
    1,
  ],
])('%s can never pass', async (_, script, settings, fixes = 2) => {
  const { box, agent } = project(script, settings);
  const { exitCode, stdout } = await box.lemnos('orch', '10', '--json');
  expect([exitCode, JSON.parse(stdout)]).toMatchObject([
    3,
    { outcome: 'below-threshold', score: null, verified: false },
  ]);
  expect(agent.steps()).toEqual(['implement', ...Array(fixes).fill('fix')]);
});

test.each([
  ['a detected check that was green gates', 'test ! -e login.js || grep -q fixed login.js', true, 1],
  ['a detected check that was red is advisory', 'exit 1', false, 0],
  ['no check leaves the work unverified', undefined, false, 0],
])('%s', async (_, script, verified, fixes) => {
  const { box, agent } = project(
    {},
    {},
    { ...withPlan, 'package.json': JSON.stringify({ scripts: { test: script } }) },
  );
  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', verified });
  expect(agent.calls('fix')).toHaveLength(fixes);
});

test('a re-review gets only the new changes and the open issues; a blocking issue fails any score', async () => {
  const { box, agent } = project({
    fix: { write: { 'lockout.js': 'second change\n' } },
    'review-code': [codeReview(100, [{ text: 'No lockout', blocking: true }]), codeReview(90)],
  });
  expect(await box.json('orch', '10')).toMatchObject({
    outcome: 'passed',
    score: 90,
    files: ['lockout.js', 'login.js'],
  });
  expect(agent.calls('fix')[0].prompt).toContain('(blocking) No lockout');
  expect(agent.calls('review-code')[1].prompt).toMatch(/No lockout.*\+second change/s);
  expect(agent.calls('review-code')[1].prompt).not.toContain('+export const login');
});

test('run again after falling short, it goes on from the same baseline with the open issues', async () => {
  const { box } = project(
    { 'review-code': codeReview(50, [{ text: 'No lockout' }]) },
    { verify: ['true'], review: { maxRefinements: 0 } },
  );
  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'below-threshold', score: 50 });

  const agent = scriptAgent(box, { fix: { write: { 'lockout.js': 'second change\n' } } });
  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', files: ['lockout.js', 'login.js'] });
  expect(agent.calls('fix')[0].prompt).toContain('No lockout');
  expect(agent.calls('review-code')[0].prompt).toMatch(/No lockout.*\+export const login/s);
});

test.each(['orch', 'accept', 'undo'])('a run that fell short offers %s, in words that work', async (name) => {
  const script = { 'review-code': [codeReview(50, [{ text: 'No lockout' }]), codeReview()] };
  const { box } = project(
    { ...script, fix: { write: { 'lockout.js': '1' } } },
    { verify: ['true'], review: { maxRefinements: 0 } },
  );
  const { alternatives } = await box.json('orch', '10');
  expect(await box.lemnos(...alternatives.find(([word]) => word === name))).toMatchObject({ exitCode: 0 });
});

test('only what the reviewer confirms is ticked, and no other byte of the plan changes', async () => {
  const saved = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
  const { box } = project(
    {
      implement: { write: { 'login.js': '1', [PLAN_PATH]: saved(plan().replaceAll('[ ]', '[x]')) } },
      'review-code': codeReview(95, [], ['- [x] write login.', 'Invented']),
    },
    undefined,
    { ...withTask, [PLAN_PATH]: saved(plan()) },
  );
  await box.lemnos('orch', '10');
  expect(box.read(PLAN_PATH)).toBe(saved(plan().replace('[ ] Write', '[x] Write')));
});

test('what is staged during a turn stays staged, and a commit of all the work ends the run', async () => {
  const { box } = project({ implement: { write: { 'login.js': '1' }, run: 'git add login.js' } });
  expect(await box.json('orch', '10')).toMatchObject({
    outcome: 'passed',
    notes: expect.arrayContaining([expect.stringContaining('staged')]),
  });
  expect(box.git('diff', '--cached', '--name-only')).toBe('login.js');

  const head = box.git('rev-parse', '--short=12', 'HEAD');
  scriptAgent(box, { implement: { write: { 'more.js': '1' }, run: 'git add more.js && git commit -m sneaky' } });
  expect(await box.json('orch', '10', '--fresh')).toMatchObject({
    outcome: 'failed',
    message: expect.stringContaining(`git reset ${head}`),
  });
});

test('a task without a plan needs --no-plan', async () => {
  const { box, agent } = project({}, undefined, withTask);
  expect(await box.lemnos('orch', '10')).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('--no-plan') });
  expect(await box.json('orch', '10', '--no-plan', 'acme/coder', 'acme/critic')).toMatchObject({ outcome: 'passed' });
  expect(agent.calls().map(({ model }) => model)).toEqual(['acme/coder', 'acme/critic']);
});

test('works in a package of a repository that has no commit, and says what to do outside one', async () => {
  const box = sandbox();
  scriptAgent(box);
  rmSync(box.path('.git'), { recursive: true });
  box.write({ [`app/${TASK_PATH}`]: withTask[TASK_PATH], 'app/.lemnos/config.json': box.read('.lemnos/config.json') });
  expect(await box.lemnos('orch', '10', '--no-plan', '--dir', 'app')).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('git init'),
  });
  box.git('init', '--quiet');
  expect(await box.json('orch', '10', '--no-plan', '--dir', 'app')).toMatchObject({
    outcome: 'passed',
    files: ['login.js'],
  });
});

test('a change to a user interface needs the browser check, whose output the reviewer gets', async () => {
  const files = { [TASK_PATH]: `${withTask[TASK_PATH]}\n**User Interface:** yes\n` };
  const { box } = project({}, undefined, files);
  expect(await box.json('orch', '10', '--no-plan')).toMatchObject({ outcome: 'passed', verified: false });

  const agent = scriptAgent(box, { implement: { write: { 'page.html': '<p>' } } });
  box.configure({ browserCheck: 'echo saw the $((1 + 1)) buttons' });
  expect(await box.json('orch', '10', '--no-plan', '--fresh')).toMatchObject({ verified: true });
  expect(agent.calls('review-code')[0].prompt).toContain('saw the 2 buttons');
});

test("a commit on a branch of the user's is never undone, whatever its name", async () => {
  const box = sandbox(withPlan);
  box.git('switch', '--quiet', '--create', 'lemnos/setup');
  scriptAgent(box, { implement: { run: 'git commit --quiet --allow-empty --message Mine' } });
  expect((await box.lemnos('orch', '10')).stdout).toContain('HEAD moved');
  expect(box.git('log', '-1', '--format=%s')).toBe('Mine');
});

test('a change inside a submodule is said to be unreviewed', async () => {
  const [box, library] = [sandbox(withPlan), sandbox({ 'a.js': '1' })];
  box.git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library.root, 'our vendor');
  box.commit('Vendor');
  scriptAgent(box, { implement: { write: { 'our vendor/a.js': '2', 'b.js': '1' } } });
  expect((await box.json('orch', '10')).notes).toContain(
    'The submodule our vendor has changes, which were not reviewed.',
  );
});

test('too many changed files are refused before a review, and the run goes on once they are ignored', async () => {
  const box = sandbox(withPlan);
  const run = 'mkdir built && cd built && seq 1001 | xargs touch && seq 400000 > ../huge.txt';
  const rulings = [{ id: 'F1', accepted: true, reason: 'The task needs the large file.' }];
  const agent = scriptAgent(box, { implement: { run }, 'review-code': codeReview(95, [], [], { rulings }) });
  expect((await box.lemnos('orch', '10')).stdout).toMatch(/^1002 files have changed, such as built\/.*\.gitignore/);
  box.write({ '.gitignore': 'built\n' });
  expect(await box.json('resume')).toMatchObject({ outcome: 'passed', attempts: { implement: 1 } });
  expect(agent.calls('review-code')[0].prompt.length).toBeLessThan(10_000);
});

test('in a repository with no commit and no identity, the work is checked and reviewed', async () => {
  const box = sandbox();
  box.git('update-ref', '-d', 'HEAD');
  box.write({ ...withPlan, '../home/.gitconfig': '' });
  scriptAgent(box);
  expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', files: ['login.js'] });
  expect((await box.lemnos('auto', 'accounts')).stderr).toContain('Commit your project first');
});
