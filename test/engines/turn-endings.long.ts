// However a turn ends on the real opencode, its agent has stopped and its cost is counted by the time the engine returns.
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { EngineError } from '../../lib/engines/engine.ts';
import { opencodeEngine } from '../../lib/engines/opencode/engine.ts';
import { privateServer } from '../../lib/engines/opencode/server.ts';
import { isAlive } from '../support/agent.ts';
import { withPlan } from '../support/documents.ts';
import { writtenPid } from '../support/index.ts';
import { openChat, opencodeSandbox, opencodeV1Sandbox } from '../support/opencode.ts';

const ANSWER_USD = 0.0045;
const BUSY = { write: { 'a.js': '1' }, run: 'echo $$ > pid; sleep 600' };
const IN_BACKGROUND = { name: 'shell', input: { command: BUSY.run, background: true } };
const UNTIL_STARTED = { name: 'shell', input: { command: 'until test -s pid; do sleep 0.1; done', timeout: 30_000 } };

/** The engine on a private server that stays up between turns, as the fleet's does. `fault` spoils its connection. */
function startEngine(box, fault = () => ({})) {
  const env = Object.entries(box.env).map(([name, value]) => `${name}=${value}`);
  const scrubbed =
    'exec env -i "OPENCODE_PASSWORD=$OPENCODE_PASSWORD" "OPENCODE_SERVER_PASSWORD=$OPENCODE_SERVER_PASSWORD" "$@"';
  const server = privateServer(['sh', '-c', scrubbed, 'sh', ...env, 'opencode'], box.root);
  onTestFinished(() => server.close());
  const engine = opencodeEngine({ ...server, ...fault(server) }, box.root);
  const stop = new AbortController();
  const spent = { costUsd: 0, tokens: 0 };
  const run = (prompt = '# Implement a task') =>
    engine
      .run({
        step: 'implement',
        title: 'implement',
        prompt,
        agent: { name: 'build', native: true, instructions: '' },
        access: 'write',
        directory: box.root,
        signal: stop.signal,
        onActivity() {},
        onUsage: (usage) => Object.assign(spent, usage),
        askPermission: async () => 'reject',
      })
      .catch((error) => error);
  return { run, stop, spent };
}

describe.each([
  ['v2', opencodeSandbox],
  ['v1', opencodeV1Sandbox],
])('opencode %s', (_, setUp) => {
  test('a lost event stream', async () => {
    const { box } = await setUp({}, { implement: BUSY });
    const lost = new EngineError('outage', 'The stream broke.');
    const { run, spent } = startEngine(box, (server) => ({
      listen(_, onLost) {
        void writtenPid(box).then(() => onLost(lost));
        return server.listen(() => {}, onLost);
      },
    }));

    expect(await run()).toBe(lost);

    expect(isAlive(await writtenPid(box))).toBe(false);
    expect(spent.costUsd).toBeGreaterThanOrEqual(ANSWER_USD);
  });

  test('a prompt that arrives, though its answer does not', async () => {
    const { box } = await setUp({}, { implement: BUSY });
    const lost = new EngineError('outage', 'The connection was reset.');
    const { run, spent } = startEngine(box, (server) => ({
      async call(method, params) {
        const answer = await server.call(method, params);
        return method === 'session.prompt' ? writtenPid(box).then(() => Promise.reject(lost)) : answer;
      },
    }));

    expect(await run()).toBe(lost);

    expect(isAlive(await writtenPid(box))).toBe(false);
    expect(spent.costUsd).toBeGreaterThanOrEqual(ANSWER_USD);
  });

  test('a stop that overtakes the prompt', async () => {
    const { box } = await setUp({}, { implement: { run: 'sleep 1; touch late' } });
    const { run, stop } = startEngine(box, (server) => ({
      call(method, params) {
        if (method === 'session.prompt') stop.abort();
        return server.call(method, params);
      },
    }));

    expect(await run()).toBe(stop.signal.reason);

    await sleep(4000);
    expect(box.exists('late')).toBe(false);
  });
});

const SUBAGENT = {
  name: 'subagent',
  input: { agent: 'general', description: 'Help', prompt: '# Work on a stage', background: true },
};

test.each([
  ['a shell', IN_BACKGROUND, {}, 2.5],
  // Three answers of the agent, and two of its subagent.
  ['a subagent', SUBAGENT, { stage: BUSY }, 4.5],
])('a reply, with %s left in the background', async (_, tool, script, answers) => {
  const implement = { tools: [tool, UNTIL_STARTED] };
  const { box, model } = await opencodeSandbox({}, { implement, ...script, chat: { run: 'sleep 1; touch late' } });
  const { run, spent } = startEngine(box);

  expect(await run()).toBe('Done.');

  expect(isAlive(await writtenPid(box))).toBe(false);
  const requests = model.requests.length;
  await sleep(2000);
  expect([model.requests.length, box.exists('late')]).toEqual([requests, false]);
  expect(spent.costUsd).toBeGreaterThan(answers * ANSWER_USD);
});

test("a stop, when opencode is frozen, kills a private server and fails on the user's", async () => {
  async function stopFrozen(fault) {
    const { box } = await opencodeSandbox({}, { implement: { ...BUSY, run: `kill -STOP $PPID; ${BUSY.run}` } });
    const { run, stop, spent } = startEngine(box, fault);
    const running = run();
    const pid = await writtenPid(box);
    stop.abort();
    return { error: await running, isWorking: isAlive(pid), isCounted: spent.costUsd >= ANSWER_USD };
  }

  // Together, because each waits out the timeout.
  const [own, users] = await Promise.all([stopFrozen(), stopFrozen(() => ({ kill: undefined }))]);

  expect(own).toMatchObject({ error: { name: 'AbortError' }, isWorking: false, isCounted: true });
  expect(users.error).toMatchObject({ kind: 'set-up', message: expect.stringContaining('may still be at work') });
});

test("in a chat, Lemnos's agents get no background shell, and the user's does", async () => {
  const tools = [IN_BACKGROUND];
  const { box, model } = await opencodeSandbox(withPlan, {
    implement: { write: { 'a.js': '1' }, tools },
    chat: [{ tools: [{ name: 'shell', input: { command: 'sleep 5', background: true } }] }, 'Noted.'],
  });
  await box.lemnos('init');
  const chat = await openChat(box);

  expect(await chat.type('/orch 10')).toContain('The code passed');
  await chat.say('Start the server.');

  const results = (step) =>
    model.requests.filter((request) => request.step === step).flatMap(({ toolResults }) => toolResults);
  expect(results('implement').at(-1)).toContain('run the command in the foreground');
  expect(results('chat')[0]).toContain('moved to the background');
  expect(box.exists('pid')).toBe(false);
});

test("after Lemnos is killed, opencode's service does not set the agent to work again", async () => {
  const { box, model } = await opencodeSandbox(withPlan, { implement: { hang: true } });
  await box.lemnos('init');
  const run = box.lemnos('orch', '10');
  await expect.poll(() => model.requests).toHaveLength(1);
  run.kill('SIGKILL');
  await expect.poll(() => box.processes()).toEqual([]);
  const { api } = await openChat(box);
  const { id } = (await api('/session')).find(({ title }) => title.startsWith('implement'));

  const options = { env: box.env, extendEnv: false, reject: false, stdin: 'ignore' };
  const service = execa('opencode', ['serve', '--service', '--port', '0'], options);
  onTestFinished(async () => {
    service.kill();
    await service;
  });

  await expect.poll(async () => JSON.stringify(await api(`/session/${id}/context`))).toContain('The server restarted');
  await expect.poll(() => api(`/session/${id}`)).toMatchObject({ outcome: 'failed' });
  expect(model.requests).toHaveLength(1);
});
