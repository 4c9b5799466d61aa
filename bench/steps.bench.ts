import { execaSync } from 'execa';
import { builtFile } from '../lib/base/package.ts';
import { listRuns } from '../lib/runs/history.ts';
import { readEvents } from '../lib/runs/journal.ts';
import { scriptAgent } from '../test/support/agent.ts';
import { taskFile } from '../test/support/documents.ts';
import { codeReview, planReview } from '../test/support/replies.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Benchmark, type Figure, median, milliseconds, ratio } from './measure.ts';

const between = (from: string, to: string) => Date.parse(to) - Date.parse(from);
const ROUNDS = 7;
const ISSUE = [{ kind: 'implementation', text: 'Once more' }];

/** Lemnos's own time: a run, less its turns, for each turn. What the process takes before and after is shown apart. There are no checks. */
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

  async function ownTime(command: string): Promise<Figure[]> {
    const [steps, startUps] = [[], []];
    for (let round = 1; round <= ROUNDS; round++) {
      scriptAgent(box, {
        'review-plan': [planReview(80, ISSUE), planReview()],
        'review-code': [codeReview(80, ISSUE), codeReview()],
        implement: { write: { [`new-${round}.js`]: '1' } },
        fix: { write: { [`new-${round}.js`]: '2' } },
      });
      const whole = await milliseconds(() => box.lemnos(command, String(10 * round)));
      const [{ id, turns, result, startedAt }] = listRuns(box.root, command);
      if (result?.outcome !== 'passed') throw new Error(`${command} did not pass: ${result?.message}`);
      const inRun = between(startedAt, readEvents(box.root, id).events.at(-1).at);
      const inTurns = turns.reduce((sum, turn) => sum + between(turn.startedAt, turn.endedAt), 0);
      steps.push((inRun - inTurns) / turns.length);
      startUps.push(whole - inRun);
    }
    return [
      { name: `own time a step, ${command}`, value: median(steps), unit: 'ms', atMost: 100 },
      { name: `start and exit, ${command}`, value: median(startUps), unit: 'ms' },
    ];
  }

  try {
    const version = await ratio(
      () => node(builtFile('lemnos.cjs'), '--version'),
      () => node('-e', '0'),
      31,
    );
    return [
      { name: '--version against node -e 0', ...version, atMost: 2 },
      ...(await ownTime('plan')),
      ...(await ownTime('orch')),
    ];
  } finally {
    box.remove();
  }
};

export default benchmark;
