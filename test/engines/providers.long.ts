// The engines' contract for single turns: what each real program makes of a provider that behaves as real ones do.
import { describe, expect, onTestFinished, test } from 'vitest';
import * as z from 'zod';
import { jsonReply } from '../../lib/runs/json-reply.ts';
import { isAlive } from '../support/agent.ts';
import { ENGINES, sharedEngine } from '../support/engines.ts';
import { withMcpServer } from '../support/mcp-server.ts';
import { cutOff, overloaded, quotaUntil, tooManyRequests } from '../support/provider-answers.ts';
import { agentOn } from '../support/run.ts';

const MINUTE = 60_000;
const WITH_FALLBACK = agentOn('scripted/grok-code', 'scripted/standard');

describe.each(Object.entries(ENGINES))('%s', (name, program) => {
  const shared = sharedEngine(program);
  const { type } = program.engine;

  /** An answer that calls a tool which every step may use. */
  function search(padding = '') {
    const [tool, input] = { claude: ['Glob', 'pattern'], codex: ['exec_command', 'cmd'] }[type] ?? ['glob', 'pattern'];
    return { toolCalls: [{ name: tool, arguments: JSON.stringify({ [input]: `true${padding}` }) }] };
  }

  test('a conversation goes on with its access, counts only the new turn, and starts afresh when it is gone', async () => {
    const { box, model, turn } = shared;
    model.play({ task: 'One.', plan: { run: 'touch by-shell', reply: 'Two.' } });
    const first = await turn();
    const afresh = await turn({ continues: { conversation: crypto.randomUUID(), prompt: '# Write a plan' } });
    const second = await turn({ continues: { conversation: first.conversation, prompt: '# Write a plan' } });

    expect(first).toMatchObject({ reply: 'One.', tokens: 1100 });
    expect(afresh).toEqual({ ...first, conversation: expect.not.stringMatching(first.conversation) });
    expect(second).toEqual({ ...first, reply: 'Two.', tokens: 2200, costUsd: expect.closeTo(2 * first.costUsd, 6) });
    expect(model.turns().map(({ earlierSteps, prompt }) => [earlierSteps, prompt.includes('Be brief.')])).toEqual([
      [[], true],
      [[], true],
      [['task'], false],
    ]);
    expect(box.exists('by-shell')).toBe(false);
  });

  test('a reply of the wrong form is restated in its conversation, and read amid chatter', async () => {
    const { model, step } = shared;
    model.answerWith([{ content: 'It is called Login.' }, { content: 'Sorry! {"title": "Login"}' }]);

    const { outcome } = await step(
      agentOn('scripted/standard'),
      { maxAttempts: 2 },
      jsonReply(z.object({ title: z.string() })),
    );

    expect(outcome).toEqual({ title: 'Login' });
    expect(model.requests.at(-1)).toMatchObject({
      earlierSteps: ['task'],
      prompt: expect.stringContaining('# Restate'),
    });
  });

  test("an hour's quota window goes to the fallback at once, and says when it ends", async () => {
    const end = Date.now() + 60 * MINUTE;
    shared.model.answerWith([quotaUntil(end), { content: 'From the fallback.' }]);

    const { outcome, turns } = await shared.step(WITH_FALLBACK);

    expect([outcome, shared.model.requests.at(-1).model]).toEqual([
      'From the fallback.',
      expect.stringMatching('standard'),
    ]);
    // With an API key, Claude Code keeps the time to itself.
    const expected = type === 'claude' ? Date.parse(turns[0].endedAt) + 5 * MINUTE : end;
    expect(Math.abs(turns[0].retryAt - expected)).toBeLessThan(2 * MINUTE);
  });

  test('an overloaded provider is an outage', async () => {
    shared.model.answerWith([overloaded]);
    const { error } = await shared.turn({ agent: WITH_FALLBACK });
    // Claude Code's last try asks for no stream, and cannot read this one.
    expect(error).toMatchObject({
      kind: 'outage',
      message: expect.stringMatching(/overloaded|at capacity|malformed/i),
    });
  });

  // Gemini CLI calls a reply that was cut off complete.
  test.skipIf(name.startsWith('Gemini'))('a reply that passes the output limit is whole, or refused', async () => {
    shared.model.answerWith([cutOff('First half, ', 'limit'), { content: 'second half.' }]);
    const { reply, error } = await shared.turn();
    if (type === 'codex' || name === 'opencode v1') expect(error).toMatchObject({ kind: 'failed' });
    else expect(reply).toBe('First half, second half.');
  });

  test('a long tool call shows progress, or says that it cannot', async () => {
    shared.model.answerWith([search(' '.repeat(40_000)), { content: 'Done.' }]);
    const activities = [];

    await shared.turn({ onActivity: (activity) => activities.push(activity) });

    const toolStart = activities.findIndex(({ waiting }, index) => waiting && index > 0);
    if (type === 'claude') expect(toolStart).toBeGreaterThan(20);
    else expect(activities[toolStart - 1]).toMatchObject({ unseen: true, waiting: false });
  });

  // ACP agents report their cost only at the end of a turn.
  test.skipIf(type === 'acp')('the budget ends an agent that says "stop" and calls tools for ever', async () => {
    const usage = { prompt_tokens: 50_000, completion_tokens: 100 };
    const finishReason = type === 'opencode' ? 'stop' : undefined;
    shared.model.answerWith([{ ...search(), finishReason, usage }], 50);

    const { outcome, turns } = await shared.step(agentOn('scripted/standard'), { budgetUsd: 0.5 });

    expect(outcome).toMatchObject({ code: 'budget' });
    expect(turns.map(({ costUsd }) => costUsd)).toEqual([expect.toSatisfy((cost) => cost >= 0.5 && cost < 1.1)]);
  });

  if (type === 'claude')
    test('a reply that uses the budget up is kept, and a later turn has its own', async () => {
      shared.model.answerWith([{ content: 'One.' }, search(), { content: 'Two.' }]);
      const first = await shared.turn({ budgetUsd: 0.0001 });
      const continues = { conversation: first.conversation, prompt: 'Go on.' };
      const second = await shared.turn({ continues, budgetUsd: 1.5 * first.costUsd });
      expect([first.reply, second.reply]).toEqual(['One.', 'Two.']);
    });

  if (type === 'codex')
    test('a long wait that Codex keeps to itself is a rate limit', async () => {
      shared.model.answerWith([tooManyRequests(3600)]);
      expect((await shared.turn({ agent: WITH_FALLBACK })).error).toMatchObject({ kind: 'rate-limit' });
      const { turns } = await shared.step(agentOn('standard'), {
        timeouts: { stallMinutes: 0.08, slowFactor: 1 },
        outage: { maxWaits: 0 },
      });
      expect(turns).toMatchObject([{ unavailable: expect.stringContaining('429') }]);
    });

  if (type === 'codex')
    test('a proxy that refuses WebSockets is no failure, even with a fallback', async () => {
      const path = '../home/.codex/config.toml';
      const config = shared.box.read(path);
      onTestFinished(() => shared.box.write({ [path]: config }));
      shared.box.write({ [path]: config.replace('wire_api', 'supports_websockets = true\nwire_api') });
      shared.model.answerWith([{ content: 'Over HTTPS.' }]);
      const seen = [];

      const { reply } = await shared.turn({ agent: WITH_FALLBACK, onActivity: ({ text }) => seen.push(text) });

      expect([reply, seen.join()]).toEqual(['Over HTTPS.', expect.stringContaining('403 Forbidden')]);
    });

  if (type === 'opencode')
    test('a reply outlasts a lost connection, and the compaction of a full session', async () => {
      const usage = { prompt_tokens: 195_000, completion_tokens: 100 };
      shared.model.answerWith([
        cutOff('First half, ', 'connection'),
        { content: 'second half.', usage },
        { content: 'Hm.' },
      ]);

      const { reply } = await shared.turn();

      // v1 asks for the whole answer again.
      expect(reply.trim()).toBe(name === 'opencode v1' ? 'second half.' : 'First half, second half.');
      expect(shared.model.requests.filter(({ prompt }) => prompt.startsWith('Continue if'))).toEqual([]);
    });

  if (type === 'opencode')
    test("a slow plugin is waited for, and a released directory's MCP servers end", async () => {
      const { box, model, engine, turn } = shared;
      const directory = box.path('job');
      box.write({
        'job/opencode.json': JSON.stringify(withMcpServer),
        ...(name === 'opencode v2' && {
          'job/.opencode/plugins/slow.js':
            "export default { id: 'slow', setup: () => new Promise((done) => setTimeout(done, 7000)) };",
        }),
      });
      model.play({ task: 'Done.' });

      expect(await turn({ directory })).toMatchObject({ reply: 'Done.' });
      await expect.poll(() => box.exists('../home/mcp-servers')).toBe(true);
      const pid = Number.parseInt(box.read('../home/mcp-servers'), 10);
      expect(isAlive(pid)).toBe(true);

      await engine.release(directory);

      await expect.poll(() => isAlive(pid), { timeout: 15_000 }).toBe(false);
    });
});
