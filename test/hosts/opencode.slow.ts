import { describe, expect, test } from 'vitest';
import { isAlive } from '../support/agent.ts';
import { PLAN_PATH, withPlan } from '../support/documents.ts';
import { writtenPid } from '../support/index.ts';
import { openChat, opencodeSandbox, opencodeV1Sandbox, openV1Chat } from '../support/opencode.ts';
import { lacks } from '../support/programs.ts';
import { codeReview, planReview } from '../support/replies.ts';
import { openTerminal } from '../support/tui.ts';

/** A plan that fails its first review, and code that fails its check and then its first review. */
const BUMPY = {
  // Each fix changes the file, or its earlier review would be used again.
  fix: [{ write: { 'login.js': 'fixed' } }, { write: { 'login.js': 'fixed again' } }],
  'review-plan': [planReview(80, [{ kind: 'implementation', text: 'Vague' }]), planReview(93)],
  'review-code': [
    codeReview(70, [{ text: 'Untested' }]),
    { run: 'touch by-reviewer', reply: codeReview(96, [], ['Write login']) },
  ],
};
const CHECK = { verify: ['grep -q fixed login.js'] };
const HANGING = { implement: [{ run: 'echo $$ > pid; sleep 600' }, { write: { 'login.js': 'fixed' } }] };

const byPlugin = (open, folder) => async (box) => {
  box.write({ [`${folder}/.keep`]: '' });
  await box.lemnos('init');
  return (await open(box, { folder })).type;
};
const byShell = (box) => async (line) => {
  const [name, ...args] = line.split(' ');
  return (await box.lemnos(name.replace(/^\/(auto_|feature_|orch_)?/, ''), ...args)).stdout;
};

describe.each([
  ['the plugin, in a subfolder', opencodeSandbox, byPlugin(openChat, 'src')],
  ['the CLI', opencodeSandbox, byShell],
  ['the plugin of v1, in a subfolder', opencodeV1Sandbox, byPlugin(openV1Chat, 'src')],
])('through %s', (_, setUp, route) => {
  test('the five commands run, past a failing review and a red check', async () => {
    const { box, model } = await setUp({}, BUMPY);
    box.configure(CHECK);
    const type = await route(box);

    expect(await type('/auto_task consider OAuth2 too')).toContain('.task/0010-user-login.md');
    expect(await type('/auto_plan ./.task/0010-user-login.md @architect @sonnet')).toContain('The plan passed with 93');
    const summary = await type('/orch ./.task/0010-user-login.md ./.plan/0010-user-login.md grok sonnet');
    expect(await type('/auto_feature accounts')).toContain('.feature/arch_100_research.md');
    expect(await type('/feature_decompose 100')).toContain('.task/100_2_10-log-in.md');

    expect(summary).toMatch(
      /passed its checks and review with 96.*The check .* fails.*implement 1, fix 2, review-code 2.*\$0\.04/s,
    );
    expect(box.read(PLAN_PATH)).toContain('[x] Write login');
    expect(box.git('status', '--porcelain', 'login.js')).toBe('?? login.js');
    expect([model.turns('implement')[0].model, model.turns('review-code')[0].model]).toEqual([
      'grok-code',
      'claude-sonnet',
    ]);
    expect([model.turns('review-code')[0].tools, box.exists('by-reviewer')]).toEqual([
      ['glob', 'grep', 'read', 'skill'],
      false,
    ]);
    expect(model.turns('chat')).toEqual([]);
    // Each agent goes on in its own conversation, and is not told the task again.
    const later = ['refine-plan', 'review-plan', 'fix', 'review-code'].map((step) => model.turns(step).at(-1));
    expect(later.map(({ earlierSteps }) => earlierSteps)).toEqual([
      ['plan'],
      ['review-plan'],
      ['implement', 'fix'],
      ['review-code'],
    ]);
    expect(later.filter(({ prompt }) => prompt.includes('<task'))).toEqual([]);
  });

  test.skipIf(route === byShell)("the project's own commands run", async () => {
    const files = {
      '.lemnos/commands/explain.md': 'Explain $ARGUMENTS\n',
      '.lemnos/workflows/shout.mjs': 'export default async ({ text }) => text.toUpperCase();\n',
    };
    const { box, model } = await setUp(files, { chat: 'It adds.' });
    const type = await route(box);
    expect(await type('/explain the cart')).toContain('It adds.');
    expect(model.turns('chat')).toMatchObject([{ prompt: expect.stringContaining('Explain the cart') }]);
    expect(await type("/shout it's late")).toContain("IT'S LATE");
  });

  test('a stop ends the agent and its shell, and resume finishes', async () => {
    const { box, model } = await setUp(withPlan, HANGING);
    const type = await route(box);
    const running = type('/orch 10');
    const pid = await writtenPid(box);

    expect(await type('/orch_stop')).toContain('Stopped ');
    expect(await running).toContain('Stopped on request');
    expect(isAlive(pid)).toBe(false);
    expect(model.requests).toHaveLength(1);
    expect(await type('/orch_resume')).toContain('The code passed');
  });
});

test("in a chat, a task is written from the conversation, on the user's model, and arguments stay text", async () => {
  const { box, model } = await opencodeSandbox({
    '.opencode/agents/reviewer.md': '---\nmodel: scripted/grok-code\n---\nMy own reviewer.',
  });
  await box.lemnos('init');
  const chat = await openChat(box, { model: { providerID: 'scripted', id: 'claude-haiku' } });
  await chat.say('We need a login with a lockout.');
  const typed = 'it\'s "urgent" !`touch pwned` $(touch pwned) --force';

  await chat.type(`/auto_task ${typed} --budget 2`);
  await chat.type('/auto_plan 10');
  await chat.say('What happened?');

  expect(model.turns('task')).toMatchObject([
    { model: 'claude-haiku', prompt: expect.stringContaining(`<request>\n${typed}\n</request>`) },
  ]);
  expect(model.turns('task')[0].prompt).toContain('User: We need a login with a lockout.\n\nAssistant: Understood.');
  expect(model.turns('plan')[0].prompt).not.toContain('Understood.');
  expect(model.turns('review-plan')).toMatchObject([
    { model: 'grok-code', system: expect.stringContaining('My own reviewer.') },
  ]);
  expect(JSON.stringify(await chat.api(`/session/${chat.id}/context`))).toContain('The plan passed with 95');
  expect(await chat.api(`/session?parentID=${chat.id}`)).toHaveLength(4);
  expect(box.exists('pwned')).toBe(false);
  await expect(chat.type('/auto_plan 10 claude')).rejects.toThrow(
    'could be scripted/claude-sonnet, scripted/claude-haiku',
  );
});

test('when opencode is killed, the run stops in order', async () => {
  const { box } = await opencodeSandbox(withPlan, { implement: [{ hang: true }, { write: { 'login.js': '1' } }] });
  await box.lemnos('init');
  const chat = await openChat(box);
  const latest = async () => (await box.json('status')).runs[0];
  chat.type('/orch 10').catch(() => {});
  await expect.poll(latest).toMatchObject({ phase: 'implement, round 1' });

  chat.server.kill('SIGKILL');

  await expect.poll(latest).toMatchObject({ status: 'stopped' });
});

test.each([
  ['a 401', { task: { status: 401 } }, {}, /^The provider refused your key .*\/connect\.$/, 1],
  ['no provider', {}, { providers: {}, model: undefined }, /^opencode has no provider connected\. .*\/connect\.$/, 0],
])('%s gets one line on what to do', async (_, script, settings, line, requests) => {
  const { box, model } = await opencodeSandbox({}, script, settings);
  const { exitCode, stdout } = await box.lemnos('task', 'x');
  expect([exitCode, stdout.split('\n')[0], model.requests.length]).toEqual([1, expect.stringMatching(line), requests]);
});

test('an agent takes a mapped ticket from claim to done', async () => {
  const ticket = { ticket_id: 'T-001', by: 'agent' };
  const tools = [
    { name: 'task_plan_sprint', input: { ticket_ids: ['T-001'] } },
    { name: 'task_claim', input: { role: 'developer', by: 'agent' } },
    { name: 'task_toggle_todo', input: { ...ticket, index: 0 } },
    { name: 'task_advance', input: ticket },
    { name: 'task_update', input: { ...ticket, status: 'done' } },
  ];
  const { box, model } = await opencodeSandbox(withPlan, { chat: { tools } });
  await box.lemnos('init');
  const chat = await openChat(box);
  expect(await chat.type('/to_tickets .task/0010-user-login.md')).toMatch(/T-001 +created +implementation/);

  await chat.say('Take the next ticket.');

  expect(model.requests.at(-1).toolResults[3]).toMatch(/in-review/);
  const { status, history, todos } = await box.json('ticket', 'get', 'T-001');
  expect([status, todos[0].done, history.map(({ action }) => action)]).toEqual([
    'done',
    true,
    expect.arrayContaining(['claimed by agent']),
  ]);
});

test.skipIf(lacks('tmux'))('in the TUI, a live line shows the run, Esc stops it, and it stays stopped', async () => {
  const { box, model } = await opencodeSandbox(
    {},
    { ...HANGING, 'review-plan': [BUMPY['review-plan'][0], { sleepMs: 2000 }] },
  );
  await box.lemnos('init');
  const tui = openTerminal(box, 'opencode --standalone');
  await tui.shows('Build · standard');

  await tui.enter('/auto_task consider OAuth2 too');
  await tui.shows(/Next +\/auto_plan 0010/);
  await tui.enter('/auto_plan 10');
  await tui.shows(/\/auto_plan · review-plan, round 2 · score 80 · \$0\.02 · esc stops/);
  await tui.shows(/Next +\/orch 0010/);
  await tui.enter('/orch 10');
  const pid = await writtenPid(box);
  const requests = model.requests.length;
  tui.press('Escape');

  await tui.shows('/orch: Stopped on request.');
  await expect.poll(() => isAlive(pid)).toBe(false);
  expect([tui.screen().includes('esc stops'), model.requests.length]).toEqual([false, requests]);
});
