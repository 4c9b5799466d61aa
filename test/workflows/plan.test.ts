import { expect, test } from 'vitest';
import { scriptAgent } from '../support/agent.ts';
import { ARCHITECTURE_PATH, PLAN_PATH, TASK_PATH, taskFile, withPlan, withTask } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { plan, planReview } from '../support/replies.ts';

const planScore = async (box) => (await box.json('status')).tasks[0].score;

test('each issue goes to the agent that owns its document, and the result is reviewed again', async () => {
  const box = sandbox(withTask);
  const issues = [
    { kind: 'architecture', text: 'Split the module' },
    { kind: 'implementation', text: 'Test the lockout' },
  ];
  const agent = scriptAgent(box, { 'review-plan': [planReview(89.9, issues), planReview(90)] });

  expect(await box.json('plan', 'login')).toMatchObject({
    outcome: 'passed',
    score: 90,
    files: [ARCHITECTURE_PATH, PLAN_PATH],
  });

  expect(agent.calls().map(({ step, agent, access }) => `${step} ${agent} ${access}`)).toEqual([
    'architecture architect read',
    'plan planner read',
    'review-plan reviewer read',
    'refine-architecture reviewer read',
    'refine-plan planner read',
    'review-plan reviewer read',
  ]);
  expect(agent.calls('refine-architecture')[0].prompt).toContain('Split the module');
  expect(agent.calls('refine-plan')[0].prompt).toMatch(/Test the lockout.*Two modules/s);
  expect(agent.calls('refine-plan')[0].prompt).not.toContain('Split the module');
  expect(box.read(PLAN_PATH)).toMatch(/^---\nscore: 90\noutcome: passed\nhash: /);
});

test('at the cap the best version is kept, and the next try is given its open issues', async () => {
  const box = sandbox(withTask);
  const reviews = [60, 85, 70, 80].map((score) =>
    planReview(score, [{ kind: 'implementation', text: `Issue at ${score}` }]),
  );
  scriptAgent(box, { 'review-plan': reviews, 'refine-plan': [plan('Second.'), plan('Third.'), plan('Fourth.')] });

  const { exitCode, stdout } = await box.lemnos('plan', '10');

  expect([exitCode, stdout]).toEqual([
    3,
    expect.stringMatching(/fell short after 3 refinements.*Issue at 85.*review-plan 4, refine-plan 3/s),
  ]);
  expect(box.read(PLAN_PATH)).toMatch(/score: 85\noutcome: below-threshold.*Second\./s);

  const again = scriptAgent(box);
  await box.lemnos('plan', '10');
  expect(again.calls('refine-plan')[0].prompt).toContain('Issue at 85');
});

test("a revision keeps the ticks and the user's front matter, takes no tick from the model, and shows the diff", async () => {
  const ticked = `---\nowner: ada # ask first\n---\n${plan('Old.', ['[x] Write login', '[ ] Test login'])}`;
  const box = sandbox({
    ...withTask,
    [PLAN_PATH]: `\uFEFF${ticked.replaceAll('\n', '\r\n')}`,
    [ARCHITECTURE_PATH]: 'By hand.',
  });
  const agent = scriptAgent(box, {
    'refine-plan': plan('Old.', ['[ ] Write login', '[x] Test login', '[x] Add OAuth2']),
    'refine-architecture': 'UNCHANGED',
  });

  const { stdout } = await box.lemnos('plan', TASK_PATH, '--revise', 'add OAuth2');

  expect(agent.steps()).toEqual(['refine-architecture', 'refine-plan', 'review-plan']);
  expect(agent.calls('refine-plan')[0].prompt).toContain('add OAuth2');
  expect(stdout).toContain('\n+- [ ] Add OAuth2');
  expect(box.read(PLAN_PATH)).toMatch(
    /owner: ada # ask first.*- \[x\] Write login\n- \[ \] Test login\n- \[ \] Add OAuth2/s,
  );
  expect(box.read(ARCHITECTURE_PATH)).toBe('By hand.');
});

test('a plan stays scored when ticked or saved with CRLF, and not when edited', async () => {
  const box = sandbox(withTask);
  scriptAgent(box);
  await box.lemnos('plan', '10');
  box.write({ [PLAN_PATH]: box.read(PLAN_PATH).replace('[ ]', '[x]').replaceAll('\n', '\r\n') });
  expect(await planScore(box)).toBe(95);
  box.write({ [PLAN_PATH]: box.read(PLAN_PATH).replace('login.js', 'other.js') });
  expect(await planScore(box)).toBeNull();
});

test('a plan that the user edits during the run is left alone', async () => {
  const box = sandbox(withPlan);
  scriptAgent(box, { 'review-plan': { run: `echo mine >> ${PLAN_PATH}` } });
  const { outcome, message } = await box.json('plan', '10');
  expect([outcome, box.read(PLAN_PATH)]).toEqual(['failed', `${plan()}mine\n`]);
  expect(box.read(/is (\.lemnos\S+):/.exec(message)[1])).toContain('with care');
});

test('the task comes in full, and prior work as digests that name their files', async () => {
  const long = (word) => `\n## Notes\n\n${`${word} `.repeat(3000)}END-OF-${word}\n`;
  const box = sandbox({
    [TASK_PATH]: taskFile('User login', long('prior')),
    [PLAN_PATH]: plan() + long('planned'),
    '.task/0020-logout.md': taskFile('Logout', long('own')),
  });
  const agent = scriptAgent(box);
  await box.lemnos('plan', '20');

  const { prompt } = agent.calls('plan')[0];
  expect(prompt).toContain('END-OF-own');
  const digests = [...prompt.matchAll(/<digest of="(.+)">\n([^<]+)\n<\/digest>/g)];
  expect(digests.map(([, path]) => path)).toEqual([TASK_PATH, PLAN_PATH]);
  expect(digests.map(([, , text]) => Math.ceil(text.length / 400))).toEqual([3, 4]);
});

test.each([
  [['99'], 'No task is called "99". There are: .task/0010-user-login.md'],
  [['10', '@nobody'], 'Agents: architect,'],
  [['10', '@.task/0010-user-login.md'], 'is a file, not an agent'],
  [['10', '--budget', 'lots'], '--budget must be a number, not "lots".'],
])('plan %j is refused before anything is spent', async (args, message) => {
  const box = sandbox(withTask);
  const agent = scriptAgent(box);
  expect(await box.lemnos('plan', ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(message) });
  expect([agent.calls(), box.list('.lemnos/runs')]).toEqual([[], []]);
});

test("agents run on their tier's model, unless a word picks another", async () => {
  const box = sandbox(withTask);
  const agent = scriptAgent(box);
  box.configure({ tiers: { high: 'acme/big', low: 'acme/sonnet-4' } });
  await box.lemnos('plan', './.task/0010-user-login.md', '@architect', '@sonnet');
  expect(agent.calls().map(({ agent, model }) => `${agent} ${model}`)).toEqual([
    'architect acme/big',
    'architect acme/big',
    'reviewer acme/sonnet-4',
  ]);
});

test('the reviewer is told the configured pass mark', async () => {
  const box = sandbox(withTask);
  const agent = scriptAgent(box);
  box.configure({ review: { threshold: 75 } });
  await box.lemnos('plan', '10');
  expect(agent.calls('review-plan')[0].prompt).toContain('where 75 or more means');
});
