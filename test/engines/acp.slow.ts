// What only ACP agents do, beyond the contract of every engine.
import { describe, expect, test } from 'vitest';
import { ENGINES, sharedEngine } from '../support/engines.ts';
import { opencodeSandbox } from '../support/opencode.ts';

describe('Gemini CLI', () => {
  const shared = sharedEngine(ENGINES['Gemini CLI over ACP']);

  test("a model is found by a word, and a person decides on a tool that is not the step's own", async () => {
    const { model, turn } = shared;
    const fetchPage = { name: 'web_fetch', input: { prompt: `Read ${model.url}/page` } };
    model.play({ task: { tools: [fetchPage], reply: 'Done without.' } });
    const [asked, shown] = [[], []];

    const { reply } = await turn({
      agent: { name: 'coder', model: 'google/lite', instructions: '' },
      access: 'write',
      onModel: (name) => shown.push(name),
      onActivity: ({ text }) => shown.push(text),
      askPermission: async (request) => asked.push(request) && 'reject',
    });

    expect([reply, model.requests[0].model]).toEqual(['Done without.', expect.stringMatching(/^gemini-.*-lite$/)]);
    expect(shown).toContain(model.requests[0].model);
    expect(asked).toMatchObject([{ action: 'fetch', resources: [expect.stringContaining('/page')] }]);
    expect(shown).toEqual(expect.arrayContaining([expect.stringMatching('^asking permission'), 'Done without.']));
  });
});

test('an agent that writes without asking in a read-only step is found out', async () => {
  const task = { write: { 'by-tool': '1' }, run: 'touch by-shell' };
  const { box } = await opencodeSandbox({}, { task }, { agents: { title: { disabled: true } } });
  box.configure({ engine: { type: 'acp', command: ['opencode', 'acp'] } });
  const { notes } = await box.json('task', 'x');
  // Its mode `plan` forbids edits, and leaves the shell.
  expect(notes).toEqual([expect.stringMatching(/^by-shell changed during the read-only step task/)]);
});
