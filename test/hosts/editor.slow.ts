// An editor that speaks ACP, on the real `opencode acp` with the plugin.

import { Readable, Writable } from 'node:stream';
import { client, ndJsonStream, PROTOCOL_VERSION } from '@agentclientprotocol/sdk';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { withPlan } from '../support/documents.ts';
import { opencodeSandbox } from '../support/opencode.ts';
import { OPENCODE } from '../support/opencode-environment.ts';
import { codeReview } from '../support/replies.ts';

async function openEditor(box) {
  const program = execa(OPENCODE, ['acp'], {
    cwd: box.root,
    env: box.env,
    extendEnv: false,
    reject: false,
    buffer: false,
  });
  onTestFinished(async () => {
    program.stdin.end();
    await program;
  });
  const editor = { commands: [], shown: [], answer: 'allow_once' };
  const { agent } = client()
    .onNotification('session/update', ({ params: { update } }) => {
      if (update.availableCommands) editor.commands = update.availableCommands.map(({ name }) => name);
    })
    .onRequest('session/request_permission', ({ params: { toolCall, options } }) => {
      editor.shown.push(toolCall.title);
      return {
        outcome: { outcome: 'selected', optionId: options.find(({ kind }) => kind === editor.answer).optionId },
      };
    })
    .connect(ndJsonStream(Writable.toWeb(program.stdin), Readable.toWeb(program.stdout)));
  await agent.request('initialize', { protocolVersion: PROTOCOL_VERSION });
  const { sessionId } = await agent.request('session/new', { cwd: box.root, mcpServers: [] });
  const type = async (text) => {
    const { stopReason } = await agent.request('session/prompt', { sessionId, prompt: [{ type: 'text', text }] });
    expect(stopReason).toBe('end_turn');
    return editor.shown.splice(0).join('\n---\n');
  };
  return Object.assign(editor, { type });
}

test('an editor lists the slash commands, runs them, and gets each result and refusal', async () => {
  const script = { 'review-code': codeReview(96) };
  const { box, model } = await opencodeSandbox(withPlan, script, { permission: { '*': 'allow' } });
  box.configure({ verify: ['test -f login.js'] });
  await box.lemnos('init');
  const editor = await openEditor(box);
  await expect.poll(() => editor.commands).toEqual(expect.arrayContaining(['orch', 'auto_plan', 'orch_status']));

  expect(await editor.type('/orch 10')).toMatch(/^\/orch: The code passed.*96.*login\.js/s);
  expect(box.exists('login.js')).toBe(true);
  expect(model.turns().map(({ step }) => step)).toEqual(['implement', 'review-code']);

  // Whatever the user answers, later results still come.
  editor.answer = 'allow_always';
  expect(await editor.type('/orch 99')).toMatch(/^\/orch: .*99/);
  editor.answer = 'reject_once';
  expect(await editor.type('/orch 99')).toMatch(/^\/orch: .*99/);
  expect(await editor.type('/orch_status')).toContain('User login');
});
