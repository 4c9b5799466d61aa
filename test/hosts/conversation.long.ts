import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { PNG } from 'pngjs';
import { expect, test } from 'vitest';
import { TASK_PATH, withPlan } from '../support/documents.ts';
import { addTickets, landed } from '../support/fleet.ts';
import { writtenPid } from '../support/index.ts';
import { opencodeSandbox, opencodeV1Sandbox } from '../support/opencode.ts';
import { lacks } from '../support/programs.ts';
import { codeReview, task } from '../support/replies.ts';
import { openTerminal } from '../support/tui.ts';

const tuiTest = test.skipIf(lacks('tmux'));

const blocked = (question, options) =>
  `\`\`\`json\n${JSON.stringify({ status: 'blocked', summary: 'I cannot tell from the task.', question, options })}\n\`\`\``;

/** Opens the TUI. `look` waits for a text, and saves the screen if LEMNOS_SCREENS names a folder. */
async function openTui(box, command = 'opencode --standalone') {
  await box.lemnos('init');
  const tui = openTerminal(box, command);
  await tui.shows('Build · standard');
  async function look(name, text) {
    await tui.shows(text);
    const folder = process.env.LEMNOS_SCREENS;
    if (folder) mkdirSync(folder, { recursive: true });
    if (folder) writeFileSync(join(folder, `${name}.txt`), tui.screen());
  }
  return { ...tui, look };
}

tuiTest('a whole exchange: a question, an answer, a run that falls short, steering, a pass and an undo', async () => {
  const steering = `expiry lives in coupons.expires_at -- don't use "$NOW"`;
  const { box, model } = await opencodeSandbox(
    { ...withPlan, 'login.js': 'original\n' },
    {
      implement: [blocked('Which table holds the users?', ['users', 'accounts']), { write: { 'login.js': 'first\n' } }],
      fix: { write: { 'login.js': 'first\n' } },
      'review-code': codeReview(60, [{ text: 'Expiry is read from the wrong column', blocking: true }]),
    },
  );
  box.configure({ verify: ['test -s login.js'], review: { maxRefinements: 0 } });
  const tui = await openTui(box);
  const prompts = () => model.turns().map(({ prompt }) => prompt);

  await tui.enter('/orch 10 sonet');
  await tui.look('1-refusal', /No agent or model is called "sonet".*You typed: \/orch 10 sonet/s);

  await tui.enter('/orch 10 grok sonnet');
  await tui.look('2-question', /Which table holds the users\?.*2\. accounts.*esc dismiss/s);
  tui.press('Escape');
  await tui.look('3-waiting', /waits for your answer.*Next +\/orch_answer/s);

  await tui.enter("/orch_answer the accounts table, it's new");
  await tui.look('4-fell-short', /fell short.*wrong column.*Next +\/orch 0010 grok sonnet/s);
  expect(prompts()[1]).toContain("the accounts table, it's new");

  const steered = [blocked('Is the column in UTC?', ['Local time', 'UTC']), { write: { 'login.js': 'second\n' } }];
  model.play({ implement: steered, fix: steered, 'review-code': codeReview(96, [], ['Write login', 'Test login']) });
  await tui.enter(`/orch 10 grok sonnet ${steering}`);
  await tui.look('5-second-question', /Is the column in UTC\?.*esc dismiss/s);
  tui.press('Down');
  tui.press('Enter');
  await tui.look('6-passed', /The code passed.*Next +git status/s);
  const isSteered = ({ sent }) => JSON.stringify(sent.messages).includes(JSON.stringify(steering).slice(1, -1));
  expect(model.turns().map((turn) => [turn.model, isSteered(turn)])).toEqual([
    ['grok-code', true],
    ['grok-code', true],
    ['claude-sonnet', true],
  ]);
  expect(prompts()[1]).toMatch(/Is the column in UTC\?.*UTC/s);
  expect([box.read('login.js'), box.read(TASK_PATH)]).toEqual(['second\n', expect.stringContaining(steering)]);

  await tui.enter('/orch_undo');
  await tui.look('7-undone', /Undid .*Redo +\/orch_undo/s);
  expect(box.read('login.js')).toBe('first\n');
  await tui.enter('/orch_status');
  await tui.look('8-status', /^( +)ID +TITLE.*\n\1(?:0010)/m);
  expect(model.turns('chat')).toEqual([]);
});

tuiTest.each([
  ['v2', opencodeSandbox, 'opencode --standalone'],
  ['v1', opencodeV1Sandbox, 'opencode'],
])('in %s, answers and pasted images reach the writer and the task', async (version, setUp, command) => {
  const options = ['Redis', 'Postgres'].map((label) => ({ label, description: label }));
  const question = { name: 'question', input: { questions: [{ question: 'Which store?', header: 'Store', options }] } };
  const { box, model } = await setUp({}, { chat: { tools: [question], reply: 'Noted.' } });
  const tui = await openTui(box, command);
  async function pasteImage(size) {
    const path = join(box.base, `${size}.png`);
    writeFileSync(path, PNG.sync.write(new PNG({ width: size, height: size })));
    tui.paste(path);
    await tui.shows(/\[Image 1\] *\n/);
  }

  await pasteImage(8);
  await tui.enter('a login like this');
  await tui.shows('2. Postgres');
  tui.press('Down');
  tui.press('Enter');
  await tui.shows('Noted.');
  await tui.type('/auto_task in these colours');
  await pasteImage(9);
  await tui.enter('please');
  await tui.look(`task-${version}`, /Next +\/auto_plan/);

  const images = box.list('.task/images').map((name) => `](../.task/images/${name})`);
  expect(images).toHaveLength(2);
  for (const part of ['- Which store? Answer: Postgres', ...images]) expect(box.read(TASK_PATH)).toContain(part);
  expect(model.turns('task')).toMatchObject([
    { images: 2, prompt: expect.stringContaining('User answered: Postgres') },
  ]);
});

tuiTest("a writer's questions share one dialog, and Esc's summary names the files written", async () => {
  const questions = [
    { text: 'Lock out after failures?', options: ['Yes', 'No'], assumption: 'No' },
    { text: 'How long is a session?', assumption: 'A day' },
  ];
  const { box, model } = await opencodeSandbox(
    {},
    {
      task: [task({ questions }), task()],
      implement: { write: { 'half.js': '1' }, run: 'echo $$ > pid; sleep 600' },
    },
  );
  const tui = await openTui(box);
  await tui.enter('/auto_task a login');
  await tui.look('writer-question-1', /Lock out after failures\?.*esc dismiss/s);
  tui.press('Enter');
  await tui.shows('How long is a session?');
  await tui.enter('eight hours');
  await tui.look('writer-question-2', /submit/);
  tui.press('Enter');
  await tui.shows(/Next +\/auto_plan/);
  expect(model.turns('task')[1].prompt).toMatch(/Yes.*eight hours/s);

  await tui.enter('/orch --no-plan');
  await writtenPid(box);
  tui.press('Escape');
  await tui.look('stopped', /Stopped on request.*Files +half\.js/s);
});

tuiTest("a fleet's permission request is answered in the chat, and a blocked ticket says what to type", async () => {
  const { box } = await opencodeSandbox(
    {},
    { 'T-001 implement': { run: 'touch allowed.js' }, 'T-002 review-code': codeReview(50, [{ text: 'Wrong' }]) },
    { permissions: [{ action: 'shell', resource: 'touch *', effect: 'ask' }] },
  );
  await addTickets(box, [{}, {}]);
  box.configure({ review: { maxRefinements: 0 } });
  const tui = await openTui(box);

  await tui.enter('/fleet run');
  await tui.look('fleet-permission', /T-001 waits for permission: shell touch allowed\.js.*Allow once/s);
  tui.press('Enter');
  await tui.look('fleet-blocked', /1 blocked.*\/orch_ticket clear-blocked T-002, then \/fleet run/s);
  expect(landed(box)).toHaveLength(1);

  await tui.enter('/orch_ticket clear-blocked T-002');
  await expect.poll(() => box.json('ticket', 'get', 'T-002')).toMatchObject({ blocked: false });
});
