import { Config } from '../lib/base/config-schema.ts';
import { runCheck } from '../lib/evidence/run-check.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Benchmark, median, milliseconds } from './measure.ts';

const ROUNDS = Number(process.env.LEMNOS_BENCH_ROUNDS ?? 31);

/** What the sandbox adds to one check: its policy, its proxy, the namespaces, and their removal. */
const benchmark: Benchmark = async () => {
  const box = new Sandbox();
  const home = process.env.HOME;
  // The sandbox makes the package caches that are missing.
  process.env.HOME = box.home;

  async function check(sandbox: object): Promise<number> {
    const project = { root: box.root, config: Config.parse({ sandbox }) };
    return milliseconds(async () => {
      const { passed, output } = await runCheck(
        project,
        { command: 'true', gates: true },
        new AbortController().signal,
      );
      if (!passed) throw new Error(output);
    });
  }

  async function added(name: string, settings: object) {
    const [inside, outside] = [[], []];
    for (let round = 0; round < ROUNDS; round++) {
      inside.push(await check({ mode: 'require', ...settings }));
      outside.push(await check({}));
    }
    const detail = `${median(inside).toFixed(0)} ms against ${median(outside).toFixed(0)} ms`;
    return { name, value: median(inside) - median(outside), unit: 'ms', atMost: 200, detail };
  }

  try {
    return [await added('added to a command', {}), await added('with two hostPorts', { hostPorts: [5432, 6379] })];
  } finally {
    process.env.HOME = home;
    box.remove();
  }
};

export default benchmark;
