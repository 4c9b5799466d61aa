import { expect, test } from 'vitest';
import { readCoderReply } from '../../lib/workflows/orch/coder-reply.ts';
import { scriptAgent } from '../support/agent.ts';
import { PLAN_PATH, TASK_PATH } from '../support/documents.ts';
import { addTickets } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';
import { closing, orchProject } from '../support/orch.ts';
import { codeReview } from '../support/replies.ts';

const write = { 'login.js': '1\n' };
const WORDS = `expiry lives in coupons.expires_at; it's "UTC" {{x}} $HOME`;

test.each([
  ['Plain words.', { status: 'done', summary: 'Plain words.' }],
  ['', { status: 'done', summary: '' }],
  [
    closing({ status: 'Blocked', question: 'Which?', options: ['a', 'b'] }),
    { status: 'blocked', summary: 'Some words first.', options: ['a', 'b'] },
  ],
  ['Done.\r\n{"status": "no-change", "summary": "It is there"}', { status: 'no-change', summary: 'It is there' }],
  [
    `${closing({ status: 'done', summary: 'Ok', disputes: [{ issue: 'a', reason: 'b' }, 'c'] })}Bye!`,
    { disputes: ['a: b', 'c'] },
  ],
  ['It now answers:\n```json\n{ "status": 404 }\n```', { status: 'done', summary: expect.stringContaining('404') }],
  ['I cannot. {"status": "blocked", "question": "Which?"}', { status: 'blocked', summary: 'I cannot.' }],
  ['{"status": "plan-wrong", "summary": "No such table"}\nSorry!', { status: 'plan-wrong' }],
  ['The route answers {"status": "blocked"} now.', { status: 'done' }],
  ['Cut off.\n```json\n{ "status": "blocked", "quest', { status: 'done' }],
])('reads the reply %j', (reply, read) => {
  expect(readCoderReply(reply)).toMatchObject(read);
});

test('a blocked coder pauses the run at once, and goes on with the answer', async () => {
  const blocked = closing({
    status: 'blocked',
    summary: 'There are two.',
    question: 'Which table?',
    options: ['users', 'staff'],
  });
  const { box, agent } = orchProject({ implement: [blocked, { write }] });
  const { exitCode, stdout } = await box.lemnos('orch', '10');
  expect([exitCode, stdout, agent.steps()]).toEqual([4, expect.stringMatching(/Which table\?.*staff/s), ['implement']]);

  expect(await box.json('answer', WORDS)).toMatchObject({ outcome: 'passed', rounds: [{ round: 1 }] });
  for (const text of [
    ...agent
      .calls()
      .slice(1)
      .map(({ prompt }) => prompt),
    box.read(TASK_PATH),
  ])
    expect(text).toContain(WORDS);
});

test('an upheld objection revises the plan and shows the change, and a rejected one fails the round', async () => {
  const implement = { write, reply: closing({ status: 'plan-wrong', summary: 'The plan names a dead API.' }) };
  const ruling = (accepted) =>
    codeReview(95, [], ['Write login'], { rulings: [{ id: 'F1', accepted, reason: 'I looked.' }] });
  const upheld = orchProject({ implement, 'review-code': ruling(true) });
  expect(await upheld.box.json('orch', '10')).toMatchObject({
    outcome: 'passed',
    diff: expect.stringContaining('+Add login.js, with care.'),
  });
  expect(upheld.agent.calls('review-code')[0].prompt).toMatch(/F1: .*dead API/);
  expect(upheld.box.read(PLAN_PATH)).toMatch(/with care.*\[x\] Write login/s);
  expect((await upheld.box.json('orch', '10')).message).toContain('finished already');

  const rejected = orchProject({ implement, 'review-code': [ruling(false), codeReview()] });
  expect((await rejected.box.json('orch', '10')).outcome).toBe('passed');
  expect(rejected.agent.steps()).toEqual(['implement', 'review-code', 'fix', 'review-code']);
});

test('a dispute earns one more review of the same tree, and no more', async () => {
  const disputes = ['one', 'two'].map((reason) =>
    closing({ status: 'done', summary: 'No.', disputes: [{ issue: 'Slow', reason }] }),
  );
  const { box, agent } = orchProject({ fix: disputes, 'review-code': codeReview(80, ['Slow']) });
  await box.lemnos('orch', '10');
  expect(agent.steps()).toEqual(['implement', 'review-code', 'fix', 'review-code', 'fix']);
  expect(agent.calls('review-code')[1].prompt).toContain('- Slow: one');
});

test.each([
  ['true', { outcome: 'passed', files: [], summary: 'It is there.' }, ['implement', 'review-code']],
  ['false', { outcome: 'below-threshold', message: expect.stringContaining('It is there.') }, ['implement', 'fix']],
])('no-change, with the check `%s`', async (check, result, steps) => {
  const reply = closing({ status: 'no-change', summary: 'It is there.' });
  const { box, agent } = orchProject({ implement: reply, fix: reply }, { verify: [check] });
  expect([await box.json('orch', '10'), agent.steps()]).toMatchObject([result, steps]);
});

test('steering reaches the task, the coder and the reviewer as written, and a finished task is not paid for again', async () => {
  const { box } = orchProject({ 'review-code': codeReview(50, ['No expiry']) }, { review: { maxRefinements: 0 } });
  await box.lemnos('orch', '10');
  const agent = scriptAgent(box, { fix: [{ write }, { write: { 'more.js': '1' } }] });
  expect(await box.json('orch', '10', '--revise', WORDS)).toMatchObject({ outcome: 'passed', files: ['login.js'] });
  for (const text of [...agent.calls().map(({ prompt }) => prompt), box.read(TASK_PATH)]) expect(text).toContain(WORDS);

  expect(await box.json('orch', '10')).toMatchObject({
    message: expect.stringContaining('finished already'),
    attempts: {},
  });
  expect((await box.json('status')).tasks).toMatchObject([{ state: 'done' }]);
  expect(await box.json('orch', '10', '--revise', 'log it too')).toMatchObject({
    outcome: 'passed',
    files: ['more.js'],
  });

  box.git('clean', '--force', '--quiet', 'more.js');
  expect((await box.json('orch', '10')).attempts).toMatchObject({ implement: 1 });
});

test('a revised plan retires the issues of the last run', async () => {
  const { box } = orchProject({ 'review-code': codeReview(50, ['Use bcrypt']) }, { review: { maxRefinements: 0 } });
  await box.lemnos('orch', '10');
  box.write({ [PLAN_PATH]: box.read(PLAN_PATH).replace('Add login.js.', 'Hash with scrypt.') });
  const agent = scriptAgent(box);
  expect((await box.json('orch', '10')).outcome).toBe('passed');
  expect(agent.calls().filter(({ prompt }) => prompt.includes('bcrypt'))).toEqual([]);
});

test("a coder's summary reaches the ticket, `fleet accept` and the tickets that depend on it", async () => {
  const box = sandbox();
  const store = await addTickets(box, [{}, { after: [1] }]);
  const agent = scriptAgent(box, {
    'T-001 implement': { write, reply: closing({ status: 'done', summary: 'Call signIn().' }) },
  });
  await box.lemnos('fleet', 'run');
  const texts = [
    JSON.stringify(store.get('T-001').comments),
    (await box.lemnos('fleet', 'accept', '--dry-run')).stdout,
    agent.calls('implement')[1].prompt,
  ];
  for (const text of texts) expect(text).toContain('Call signIn().');
});

test("an upheld objection revises the plan as it is now, with the user's edit in it", async () => {
  const implement = { write, reply: closing({ status: 'plan-wrong', summary: 'Wrong.' }), costUsd: 1 };
  const rulings = [{ id: 'F1', accepted: true, reason: 'So it is.' }];
  const { box, agent } = orchProject({ implement, 'review-code': codeReview(95, [], [], { rulings }) });
  await box.lemnos('orch', '10', '--budget', '1');
  box.write({ [PLAN_PATH]: `${box.read(PLAN_PATH)}- [ ] My own step\n` });
  expect((await box.json('resume', '--budget', '5')).diff).toContain('-- [ ] My own step');
  expect(agent.calls('refine-plan')[0].prompt).toContain('My own step');
});
