import { expect, test } from 'vitest';
import { partsOf } from '../../bench/cost/tokens.ts';
import { openChat, opencodeSandbox, opencodeV1Sandbox, openV1Chat } from '../support/opencode.ts';

const tokens = ({ sent }) => partsOf(sent).flat().length;
const ticketTools = ({ tools }) => tools.filter((name) => name.startsWith('task_'));

test.each([
  ['v2', opencodeSandbox, openChat],
  ['v1', opencodeV1Sandbox, openV1Chat],
])('in %s, init adds at most 1,000 tokens to a request, until a ticket is created', async (_, setUp, open) => {
  const { box, model } = await setUp();
  await (await open(box)).say('Hello');
  const bare = model.requests.at(-1);

  await box.lemnos('init');
  const chat = await open(box);
  model.play({ chat: [{ tools: [{ name: 'task_create', input: { title: 'First' } }] }, 'Yes.'] });
  await chat.say('Hello');
  await chat.say('Is it there?');

  const [first, last] = [model.requests[0], model.requests.at(-1)];
  expect(tokens(first) - tokens(bare)).toBeLessThanOrEqual(1000);
  expect(ticketTools(first)).toEqual(['task_create']);
  expect(ticketTools(last)).toContain('task_get');
});

test('a configured list of tools is offered whole, with no store', async () => {
  const { box, model } = await opencodeSandbox();
  box.configure({ tools: ['tasks'] });
  await box.lemnos('init');
  await (await openChat(box)).say('Hello');
  expect(ticketTools(model.requests[0])).toContain('task_get');
});
