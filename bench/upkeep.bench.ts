// What a project pays for its age and for a long plan.
import { scriptAgent } from '../test/support/agent.ts';
import { taskFile, withPlan } from '../test/support/documents.ts';
import { oldRun } from '../test/support/old-runs.ts';
import { codeReview, plan } from '../test/support/replies.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Benchmark, type Figure, ratio } from './measure.ts';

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

async function compare(name: string, boxes: Sandbox[], command: string[], rounds: number, atMost: number) {
  const [large, small] = boxes.map((box) => async () => {
    const { failed, stdout, stderr } = await box.lemnos(...command);
    if (failed) throw new Error(stdout + stderr);
  });
  try {
    return { name, ...(await ratio(large, small, rounds)), atMost } satisfies Figure;
  } finally {
    for (const box of boxes) box.remove();
  }
}

const benchmark: Benchmark = async () => [
  await compare('status, 2,000 runs against 20', [2000, 20].map(withRuns), ['status'], 9, 1.25),
  await compare('orch, a plan of 500 KB against 20 KB', [500, 20].map(withPlanOf), ['orch', '10', '--fresh'], 3, 5),
];

export default benchmark;
