import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { Config } from '../../lib/base/config-schema.ts';
import type { Turn } from '../../lib/engines/engine.ts';
import { createEngine } from '../../lib/engines/index.ts';
import { withPlan } from './documents.ts';
import { sandbox } from './index.ts';
import { startModel } from './model.ts';
import { installOfflineOpencode } from './opencode-environment.ts';
import {
  installOfflineClaude,
  installOfflineCodex,
  installOfflineGemini,
  installOfflineOpencodeV1,
} from './other-programs.ts';
import { openRun } from './run.ts';
import { Sandbox } from './sandbox.ts';

const prices = { '*': { input: 3, output: 15 } };

export const ENGINES = {
  'opencode v2': { install: installOfflineOpencode, engine: { type: 'opencode' } },
  'opencode v1': { install: installOfflineOpencodeV1, engine: { type: 'opencode' } },
  'Claude Code': { install: installOfflineClaude, engine: { type: 'claude' } },
  Codex: { install: installOfflineCodex, engine: { type: 'codex', prices } },
  'opencode over ACP': {
    // By default it would ask about nothing, and pay for a title for each session.
    install: (env, url) =>
      installOfflineOpencode(env, url, {
        permission: { edit: 'ask', bash: 'ask' },
        agents: { title: { disabled: true } },
      }),
    engine: { type: 'acp', command: ['opencode', 'acp'] },
  },
  'Gemini CLI over ACP': {
    install: installOfflineGemini,
    engine: { type: 'acp', command: ['gemini', '--acp'], prices },
  },
};

/** A project with a plan, the `engines` installed, and a loopback model that plays `script`. It uses the first. */
export async function projectOn(engines, script, settings = {}) {
  const box = sandbox(withPlan);
  const model = await startModel(script);
  onTestFinished(() => model.stop());
  for (const { install } of engines) install(box.env, model.url);
  box.configure({ engine: engines[0].engine, ...settings });
  return { box, model };
}

/**
 * One real engine in this process for all the tests of a suite, so that opencode starts only once. Meanwhile this
 * process has the sandbox's environment and nothing else, and so has every program that it starts.
 */
export function sharedEngine({ install, engine: settings }) {
  const own = { ...process.env };
  const shared = {
    /** Asks for one step as a run does, with one attempt, and gives its reply or error and the turns that it took. */
    async step(agent, settings = {}, read = String) {
      const engine = { ...shared.engine, pauses: undefined };
      const id = crypto.randomUUID();
      const run = await openRun(shared.box, engine, { agent }, { maxAttempts: 1, ...settings }, { id });
      const step = { role: 'agent', prompt: '# Write a task', reply: read };
      return { outcome: await run.ask('task', step).catch((error) => error), turns: run.state.turns };
    },

    /** Takes one turn, and gives its reply or error, its usage and its conversation. */
    async turn(request: Partial<Turn> = {}) {
      const seen = {};
      await shared.engine
        .run({
          step: 'task',
          title: 'task',
          prompt: '# Write a task',
          agent: { name: 'writer', native: false, instructions: 'Be brief.' },
          access: 'read',
          directory: shared.box.root,
          signal: new AbortController().signal,
          onActivity() {},
          onUsage: (usage) => Object.assign(seen, usage),
          onConversation: (conversation) => Object.assign(seen, { conversation }),
          askPermission: async () => 'reject',
          ...request,
        })
        .then(
          (reply) => Object.assign(seen, { reply }),
          (error) => Object.assign(seen, { error }),
        );
      return seen;
    },
  };
  beforeAll(async () => {
    const box = new Sandbox();
    const model = await startModel();
    install(box.env, model.url);
    replaceEnvironment(box.env);
    const engine = createEngine({ root: box.root, config: Config.parse({ engine: settings }) });
    Object.assign(shared, { box, model, engine });
  });
  afterAll(async () => {
    await shared.engine.close();
    await shared.model.stop();
    replaceEnvironment(own);
    shared.box.remove();
  });
  return shared;
}

function replaceEnvironment(env: NodeJS.ProcessEnv) {
  for (const name of Object.keys(process.env)) delete process.env[name];
  Object.assign(process.env, env);
}
