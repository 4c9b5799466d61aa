import { readFileSync } from 'node:fs';
import { execa } from 'execa';
import { openProject } from '../lib/base/project.ts';
import { createEngine } from '../lib/engines/index.ts';
import { addTickets, landed } from '../test/support/fleet.ts';
import { startModel } from '../test/support/model.ts';
import { installOfflineOpencode, OPENCODE } from '../test/support/opencode-environment.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Benchmark, type Figure, milliseconds, ratio } from './measure.ts';
import { sleepingAgent } from './sleeping-agent.ts';

const [TICKETS, CONCURRENCY, TURN_SECONDS, TURNS] = [40, 8, 2, 3];

async function schedule(box: Sandbox): Promise<Figure[]> {
  await addTickets(box, Array(TICKETS).fill({}), { fleet: { concurrency: CONCURRENCY } });
  box.configure({ engine: sleepingAgent(TURN_SECONDS) });
  let peakMb = 0;
  const elapsed = await milliseconds(async () => {
    const run = box.lemnos('fleet', 'run');
    const timer = setInterval(() => {
      peakMb = Math.max(peakMb, highWaterMb(run.pid));
    }, 200);
    await run.finally(() => clearInterval(timer));
  });
  if (landed(box).length !== TICKETS) throw new Error('Not every ticket landed.');
  const ideal = Math.ceil(TICKETS / CONCURRENCY) * TURNS * TURN_SECONDS * 1000;
  return [
    {
      name: `${TICKETS} tickets against the ideal schedule`,
      value: elapsed / ideal,
      unit: '×',
      atMost: 1.25,
      detail: `${(elapsed / 1000).toFixed(1)} s against ${ideal / 1000} s`,
    },
    { name: "the fleet's peak memory", value: peakMb, unit: 'MB', atMost: 300 },
  ];
}

function highWaterMb(pid: number | undefined): number {
  try {
    return Number(/VmHWM:\s+(\d+)/.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

async function warmth(box: Sandbox): Promise<Figure[]> {
  const model = await startModel();
  installOfflineOpencode(box.env, model.url);
  // The engine's server inherits this process's environment, which must be the scrubbed one.
  const outside = process.env;
  process.env = { ...box.env };
  const engine = createEngine(openProject(box.root));
  const warm = () =>
    engine.run({
      step: 'bench',
      title: 'bench',
      prompt: 'Hello',
      agent: { name: 'build', native: true, instructions: '' },
      access: 'write',
      directory: box.root,
      signal: new AbortController().signal,
      onActivity() {},
      onUsage() {},
      askPermission: async () => 'reject',
    });
  const cold = () =>
    execa(OPENCODE, ['run', '--standalone', '--title', 'bench'], {
      cwd: box.root,
      env: { ...box.env, PWD: box.root },
      extendEnv: false,
      input: 'Hello',
    });
  try {
    await warm();
    return [{ name: 'a cold `opencode run` against a warm turn', ...(await ratio(cold, warm, 7)), atLeast: 5 }];
  } finally {
    await engine.close();
    await model.stop();
    process.env = outside;
  }
}

const benchmark: Benchmark = async () => {
  const figures = [];
  for (const measure of [schedule, warmth]) {
    const box = new Sandbox();
    figures.push(...(await measure(box).finally(() => box.remove())));
  }
  return figures;
};

export default benchmark;
