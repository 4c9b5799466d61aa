// `npm start`: task, plan and orch on a copy of examples/greeter, through the real opencode.
import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { execa } from 'execa';
import { TIERS } from '../lib/base/config-schema.ts';
import { builtFile, packageRoot } from '../lib/base/package.ts';
import buildOnce from '../test/support/build-once.ts';
import { startModel } from '../test/support/model.ts';
import { installOfflineOpencode, OPENCODE } from '../test/support/opencode-environment.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { REQUEST, SCRIPT } from './demo-script.ts';

const { model } = parseArgs({ options: { model: { type: 'string' } } }).values;

if (!existsSync(builtFile('lemnos.cjs'))) buildOnce();
const box = new Sandbox();
cpSync(join(packageRoot, 'examples/greeter'), box.root, { recursive: true });
const scripted = model ? undefined : await startModel(SCRIPT);
if (scripted) {
  installOfflineOpencode(box.env, scripted.url);
  console.log(
    'The model here is SCRIPTED: its words, scores and costs are canned. opencode, git and the checks are real.',
  );
  console.log('To use a model of your own: npm start -- --model provider/model');
} else {
  box.configure({
    engine: { type: 'opencode', command: [OPENCODE] },
    tiers: Object.fromEntries(TIERS.map((tier) => [tier, model])),
  });
  console.log(`Running on ${model}, with your own opencode log-in. This spends money, at most about $1 a command.`);
}
box.commit('Add the greeter');

process.exitCode = await demonstrate().finally(() => scripted?.stop());

async function demonstrate(): Promise<number> {
  const env = scripted ? box.env : process.env;
  for (const args of [
    ['task', REQUEST],
    ['plan', '10'],
    ['orch', '10'],
  ]) {
    console.log(`\n$ lemnos ${args.join(' ')}`);
    const options = { cwd: box.root, env, extendEnv: false, stdio: 'inherit', reject: false } as const;
    const { exitCode = 1 } = await execa(
      process.execPath,
      [builtFile('lemnos.cjs'), ...args, '--budget', '1'],
      options,
    );
    if (exitCode !== 0) return exitCode;
  }
  box.git('add', '--intent-to-add', '--', '.', ':!.task', ':!.plan');
  console.log(`\n$ git diff\n${box.git('diff')}\n\nThe copy, with its task and plan, is in ${box.root}`);
  return 0;
}
