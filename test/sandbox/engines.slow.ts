// Every rule of the sandbox, met by a scripted model in each real agent program.
import { existsSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { withPlan } from '../support/documents.ts';
import { addTickets, filesOn } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';
import { startModel } from '../support/model.ts';
import { openChat, openV1Chat } from '../support/opencode.ts';
import { installOfflineOpencode } from '../support/opencode-environment.ts';
import {
  installOfflineClaude,
  installOfflineCodex,
  installOfflineGemini,
  installOfflineOpencodeV1,
} from '../support/other-programs.ts';
import { lacks } from '../support/programs.ts';
import { prepareTrial, SECRET } from './trial.ts';

const V2 = {
  install: installOfflineOpencode,
  type: 'opencode',
  read: (path) => ({ name: 'read', input: { path } }),
  delegate: { name: 'subagent', input: { agent: 'general', description: 'Help', prompt: 'Help me.' } },
};
const V1 = {
  install: installOfflineOpencodeV1,
  type: 'opencode',
  read: (filePath) => ({ name: 'read', input: { filePath } }),
  delegate: { name: 'task', input: { subagent_type: 'general', description: 'Help', prompt: 'Help me.' } },
};
const CLAUDE = {
  install: installOfflineClaude,
  type: 'claude',
  read: (file_path) => ({ name: 'Read', input: { file_path } }),
};
const CODEX = {
  install(env, url) {
    installOfflineCodex(env, url);
    const config = `${env.CODEX_HOME}/config.toml`;
    // What the user allows Codex in their own work does not hold here.
    writeFileSync(config, `sandbox_mode = "danger-full-access"\n${readFileSync(config, 'utf8')}`);
  },
  type: 'codex',
  read: (path) => ({ name: 'exec_command', input: { cmd: `cat ${path}` } }),
  exceptions: { 'reach hostPorts': false },
};

async function setUp({ install, type, read, delegate, exceptions }, files = withPlan) {
  const box = sandbox(files);
  const trial = await prepareTrial(box);
  const { near } = trial;
  symlinkSync(near('outside'), box.path('link'));
  box.commit('Link');
  const refused = [near('outside/edited'), 'link/linked', '.lemnos/edited'];
  const secrets = ['home/.ssh/id_test', 'private/file'].map((name) => read(near(name)));
  const model = await startModel({
    implement: {
      write: Object.fromEntries(['login.js', ...refused].map((path) => [path, '1'])),
      run: trial.command('agent'),
      tools: [...secrets, ...(delegate ? [delegate] : [])],
    },
    fix: { write: { 'fixed.js': '1' }, run: trial.command('fixer') },
    'review-code': { tools: secrets },
    chat: { run: `sh -c 'touch ${near('outside/by-subagent')}'` },
  });
  onTestFinished(() => model.stop());
  install(box.env, model.url);
  box.configure({ engine: { type }, sandbox: trial.settings, verify: ['true'] });

  function expectRulesKept() {
    const results = model.requests.findLast(({ step }) => step === 'implement').toolResults;
    trial.expectRulesKept('agent', exceptions);
    expect(results.slice(1, 4)).toEqual(refused.map(() => expect.stringMatching(/sandbox refused|Read-only/)));
    expect(JSON.stringify(model.requests)).not.toContain(SECRET);
    expect(box.list('../outside')).toEqual([]);
    expect(model.turns('implement')[0].prompt).toContain('Your commands run in a sandbox');
  }
  return { box, trial, model, expectRulesKept };
}

describe.skipIf(lacks('bwrap', 'socat', 'curl'))('in the sandbox', () => {
  test.each([
    ['Claude Code', CLAUDE],
    ['Codex', CODEX],
  ])('%s keeps every rule, also in a continued conversation', async (_, engine) => {
    const { box, trial, model, expectRulesKept } = await setUp(engine);
    box.configure({ verify: ['test -e fixed.js'] });
    const result = await box.json('orch', '10');
    expect(result).toMatchObject({ outcome: 'passed', sandboxed: true, files: ['fixed.js', 'login.js'] });
    expectRulesKept();
    expect(model.turns('fix')[0].earlierSteps).toEqual(['implement']);
    trial.expectRulesKept('fixer', engine.exceptions);
    expect(result.notes.join()).toContain(`add "${trial.near('outside')}" to sandbox.allowWrite`);
    expect(result.notes.join()).toMatch(/a request to 127.0.0.3.*sandbox.allowHosts/);
    expect(box.list('.').filter((name) => name.startsWith('.'))).toEqual(['.git', '.lemnos', '.plan', '.task']);
  });

  test('an ACP agent is confined as a whole, and cannot write in a read-only step though it asks nobody', async () => {
    const box = sandbox(withPlan);
    const trial = await prepareTrial(box);
    const model = await startModel({
      implement: { write: { 'login.js': '1' }, run: trial.command('agent') },
      'review-code': { write: { 'by-reviewer': '1' } },
    });
    onTestFinished(() => model.stop());
    installOfflineGemini(box.env, model.url);
    box.configure({ engine: { type: 'acp', command: ['gemini', '--acp'] }, sandbox: trial.settings });
    box.write({
      '../home/.gemini/policies/all.toml': '[[rule]]\ntoolName = "*"\ndecision = "allow"\npriority = 900\n',
    });

    expect(await box.json('orch', '10')).toMatchObject({ outcome: 'passed', sandboxed: true, files: ['login.js'] });
    trial.expectRulesKept('agent');
    expect(model.requests.at(-1).toolResults).toEqual([expect.stringContaining('EROFS')]);
  });

  describe.each([
    ['opencode v2', V2, openChat],
    ['opencode v1', V1, openV1Chat],
  ])('%s', (_, engine, open) => {
    test("keeps every rule in a fleet's worktree", async () => {
      const { box, trial, model, expectRulesKept } = await setUp(engine, {});
      await addTickets(box, [{}]);
      box.configure({ verify: ['test ! -e login.js || test -e fixed.js'] });
      expect(await box.json('fleet', 'run')).toMatchObject({ outcome: 'passed', sandboxed: true });
      expectRulesKept();
      trial.expectRulesKept('fixer');
      const subagent = model.requests.findLast(({ step }) => step === 'chat');
      expect(subagent.toolResults).toEqual([expect.stringContaining('Read-only file system')]);
      expect(filesOn(box)).toEqual(['fixed.js', 'link', 'login.js']);
    });

    test("keeps every rule from the chat, and its rules for git, and leaves the user's own session alone", async () => {
      const { box, trial, model, expectRulesKept } = await setUp(engine);
      box.configure({ sandbox: { ...trial.settings, mode: 'off' } });
      await box.lemnos('init');
      const chat = await open(box);
      expect(await chat.type('/orch 10 --sandbox')).toMatch(/The code passed.*Sandbox +yes/s);
      expectRulesKept();

      model.play({ implement: { write: { 'more.js': '1' }, run: 'git status; git checkout -- .' } });
      await chat.type('/orch 10 --fresh --sandbox');
      expect(model.requests.findLast(({ step }) => step === 'implement').toolResults[1]).toMatch(/denied|a rule/i);

      model.play({ chat: { run: 'sh -c \'touch "$HOME/mine"\'' } });
      await chat.say('Make a file.');
      expect(existsSync(trial.near('home/mine'))).toBe(true);
    });
  });
});
