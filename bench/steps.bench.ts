import { execaSync } from 'execa';
import { builtFile } from '../lib/base/package.ts';
import { listRuns } from '../lib/runs/history.ts';
import { scriptAgent } from '../test/support/agent.ts';
import { taskFile } from '../test/support/documents.ts';
import { codeReview, planReview } from '../test/support/replies.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Benchmark, type Figure, median, milliseconds, ratio } from './measure.ts';

const ROUNDS = 7;
const ISSUE = [{ kind: 'implementation', text: 'Once more' }];

/** Lemnos's own time: the whole process, less its turns, for each turn. There are no checks. */
const benchmark: Benchmark = async () => {
  const sources = Array.from({ length: 1000 }, (_, index) => [
    `src/${index % 30}/${index}.js`,
    `export default ${index};\n`,
  ]);
  const tasks = Array.from({ length: 20 }, (_, index) => [
    `.task/${10 * index + 10}-part.md`,
    taskFile(`Part ${index}`),
  ]);
  const box = new Sandbox(Object.fromEntries([...sources, ...tasks]));
  const node = (...args: string[]) => execaSync(process.execPath, args, { env: box.env, extendEnv: false });

  async function ownTime(command: string): Promise<Figure> {
    const times = [];
    for (let round = 1; round <= ROUNDS; round++) {
      scriptAgent(box, {
        'review-plan': [planReview(80, ISSUE), planReview()],
        'review-code': [codeReview(80, ISSUE), codeReview()],
        implement: { write: { [`new-${round}.js`]: '1' } },
        fix: { write: { [`new-${round}.js`]: '2' } },
      });
      const whole = await milliseconds(() => box.lemnos(command, String(10 * round)));
      const [{ turns, result }] = listRuns(box.root, command);
      if (result?.outcome !== 'passed') throw new Error(`${command} did not pass: ${result?.message}`);
      const inTurns = turns.reduce(
        (sum, { startedAt, endedAt = '' }) => sum + Date.parse(endedAt) - Date.parse(startedAt),
        0,
      );
      times.push((whole - inTurns) / turns.length);
    }
    return {
      name: `own time a step, ${command}`,
      value: median(times),
      unit: 'ms',
      atMost: 100,
      detail: 'start-up included',
    };
  }

  try {
    const version = await ratio(
      () => node(builtFile('lemnos.cjs'), '--version'),
      () => node('-e', '0'),
      31,
    );
    return [
      { name: '--version against node -e 0', ...version, atMost: 2 },
      await ownTime('plan'),
      await ownTime('orch'),
    ];
  } finally {
    box.remove();
  }
};

export default benchmark;
