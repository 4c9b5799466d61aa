import { expect, test } from 'vitest';
import { EngineError } from '../../lib/engines/engine.ts';
import { InvalidReply } from '../../lib/runs/agent-step.ts';
import { sandbox } from '../support/index.ts';
import { agentOn, openRun } from '../support/run.ts';

/** An engine that gives `replies` in order, and logs each prompt with its conversation's number. */
function talker(replies = []) {
  const sent = [];
  let conversations = 0;
  async function run({ continues, prompt, onConversation }) {
    const conversation = continues?.conversation ?? `${++conversations}`;
    onConversation(conversation);
    sent.push(`${conversation}: ${continues?.prompt ?? prompt}`);
    const reply = replies.shift() ?? 'good';
    if (reply instanceof Error) throw reply;
    return reply;
  }
  return { sent, run };
}

const step = (round, more = {}) => ({
  round,
  role: 'coder',
  access: 'write',
  conversation: 'coder',
  prompt: () => 'full',
  followUp: () => 'short',
  reply(reply) {
    if (reply !== 'good') throw new InvalidReply('It is not good.');
    return reply;
  },
  ...more,
});

test('a step continues its conversation, but not after a change of model or access, or a restart', async () => {
  const box = sandbox();
  const engine = talker();
  const run = await openRun(box, engine, { coder: agentOn('a/one') });
  await run.ask('fix', step(1));
  await run.within('later').ask('fix', step(2));
  await run.ask('fix', step(3, { access: 'read' }));
  await run.within('other', { coder: agentOn('a/two') }).ask('fix', step(4, { access: 'read' }));
  await run.ask('fix', step(5));
  run.context.journal.close();
  await (await openRun(box, engine, { coder: agentOn('a/one') })).ask('fix', step(6));

  expect(engine.sent).toEqual(['1: full', '1: short', '2: full', '3: full', '4: full', '5: full']);
});

test('a reply of the wrong form is restated once in its conversation, and a failed turn starts afresh', async () => {
  const engine = talker(['bad', 'bad', new EngineError('failed', 'It broke.'), 'bad']);
  const run = await openRun(sandbox(), engine, { coder: agentOn('a/one') }, { maxAttempts: 5 });

  expect(await run.ask('fix', step(1, { conversation: undefined }))).toBe('good');

  expect(engine.sent).toEqual(
    [/^1: full$/, /^1: # Restate.*not good/s, /^2: full.*not good/s, /^3: full.*It broke/s, /^3: # Restate/].map(
      (pattern) => expect.stringMatching(pattern),
    ),
  );
});
