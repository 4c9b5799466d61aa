// What a project pays for its age and for a long plan.
import { execa } from 'execa';
import { builtFile } from '../lib/base/package.ts';
import { scriptAgent } from '../test/support/agent.ts';
import { taskFile, withPlan } from '../test/support/documents.ts';
import { oldRun } from '../test/support/old-runs.ts';
import { codeReview, plan } from '../test/support/replies.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Benchmark, REPORT_MEMORY, ratio } from './measure.ts';

const TASKS = 20;
const STEP = `### Step\n\n${'Keep the *basket* in `src/basket.ts`. '.repeat(3)}\n\n- Store it\n- Restore it\n- Test them both\n\n`;

/** Half of the runs are on the tasks, and half on requests of their own. A journal has 50 KB. */
function withRuns(count: number): Sandbox {
  const paths = Array.from({ length: TASKS }, (_, index) => `.task/${10 * index + 10}-part.md`);
  const box = new Sandbox(Object.fromEntries(paths.map((path) => [path, taskFile(path)])));
  const events = Array(50).fill({ type: 'log', text: 'A line of progress. '.repeat(50) });
  for (let run = 0; run < count; run++) {
    const about = run % 2 ? { subject: paths[(run >> 1) % TASKS] } : { workflow: 'task', subject: `request ${run}` };
    oldRun(box.root, { ...about, outcome: run % 10 ? 'passed' : 'stopped', events });
  }
  return box;
}

function withPlanOf(kilobytes: number): Sandbox {
  const steps = Array.from({ length: (kilobytes * 1000) / (STEP.length + 5) }, (_, at) =>
    STEP.replace('\n', ` ${at}\n`),
  );
  const box = new Sandbox({ ...withPlan, '.plan/0010-user-login.md': plan('Add login.js.') + steps.join('') });
  scriptAgent(box, { implement: { run: 'echo $$ > a.js' }, 'review-code': codeReview(93, [], ['Write login']) });
  return box;
}

function lemnos(box: Sandbox, command: string, nodeFlags: string[] = []) {
  const args = [...nodeFlags, builtFile('lemnos.cjs'), ...command.split(' ')];
  return execa(process.execPath, args, { cwd: box.root, env: box.env, extendEnv: false });
}

function timeRatio([large, small]: Sandbox[], command: string, rounds: number) {
  return ratio(
    () => lemnos(large, command),
    () => lemnos(small, command),
    rounds,
  );
}

async function memoryRatio(boxes: Sandbox[], command: string) {
  const peakOf = async (box: Sandbox) => Number((await lemnos(box, command, REPORT_MEMORY)).stderr) / 1024;
  const [large, small] = await Promise.all(boxes.map(peakOf));
  return { value: large / small, unit: '×', detail: `${large.toFixed(0)} MB against ${small.toFixed(0)} MB` };
}

const benchmark: Benchmark = async () => {
  const [runs, plans] = [[2000, 20].map(withRuns), [500, 20].map(withPlanOf)];
  try {
    return [
      { name: 'status, 2,000 runs against 20', ...(await timeRatio(runs, 'status', 15)), atMost: 1.25 },
      { name: 'its peak memory', ...(await memoryRatio(runs, 'status')), atMost: 1.25 },
      { name: 'orch, a plan of 500 KB against 20 KB', ...(await timeRatio(plans, 'orch 10 --fresh', 3)), atMost: 5 },
    ];
  } finally {
    for (const box of [...runs, ...plans]) box.remove();
  }
};

export default benchmark;
