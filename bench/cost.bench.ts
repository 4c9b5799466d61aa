import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageRoot } from '../lib/base/package.ts';
import { installOfflineOpencode, OFFLINE_PLUGINS } from '../test/support/opencode-environment.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { startReadingModel } from './cost/model.ts';
import { builtRelease, RELEASE } from './cost/release.ts';
import { CHECK, PROJECT, TURNS } from './cost/scenario.ts';
import { commonMessages, commonTokens, partsOf, uncachedTokens } from './cost/tokens.ts';
import type { Benchmark, Figure } from './measure.ts';

/** What a plan and an /orch send to the model behind the real opencode, today and in the first release. */
const benchmark: Benchmark = async () => {
  const scratch = mkdtempSync(join(tmpdir(), 'lemnos-cost-'));
  try {
    const before = await costOf(await builtRelease(scratch));
    const now = await costOf(packageRoot);
    const rereading = await costOf(packageRoot, { rereads: true });
    const compare = (name: string, key: keyof typeof now, cost = now): Figure => ({
      name: `${name}, against ${RELEASE}`,
      value: cost[key] / before[key],
      unit: '×',
      detail: `${cost[key]} against ${before[key]}`,
    });
    return [
      compare('turns', 'turns'),
      compare('requests', 'requests'),
      compare('input tokens', 'tokens'),
      { ...compare('uncached input tokens', 'uncached'), atMost: 0.5 },
      compare('the same, where only whole messages are cached', 'uncachedByMessage'),
      compare('the same, where the model reads quoted files again', 'uncached', rereading),
    ];
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
};

/** Plays the scenario on the Lemnos that is built in `folder`. */
async function costOf(folder: string, habits = {}) {
  const box = new Sandbox(PROJECT);
  const model = await startReadingModel(box.root, TURNS, habits);
  try {
    // The architect is offered a web tool, as in real use, so its requests begin differently. It calls none.
    const plugins = OFFLINE_PLUGINS.filter((plugin) => !plugin.endsWith('webfetch'));
    installOfflineOpencode(box.env, model.url, { plugins });
    box.configure({ verify: [CHECK] });
    const options = { cwd: box.root, env: box.env, extendEnv: false, stdin: 'ignore' } as const;
    const lemnos = async (words: string[], tries = 5): Promise<unknown> =>
      execa(process.execPath, [join(folder, 'dist/lib/lemnos.cjs'), ...words], options).catch((error) =>
        // On a busy machine, the release gives up on an opencode that is still starting, before any turn.
        tries > 1 && error.stdout.includes('did not finish activating')
          ? lemnos(words, tries - 1)
          : Promise.reject(error),
      );
    for (const words of [['init'], ['plan', '10'], ['orch', '10']]) await lemnos(words);

    const requests = model.requests.map(({ body }) => partsOf(body));
    return {
      turns: new Set(model.requests.map(({ turn }) => turn)).size,
      requests: requests.length,
      tokens: requests.flat(2).length,
      uncached: uncachedTokens(requests, commonTokens),
      uncachedByMessage: uncachedTokens(requests, commonMessages),
    };
  } finally {
    await model.stop();
    box.remove();
  }
}

export default benchmark;
