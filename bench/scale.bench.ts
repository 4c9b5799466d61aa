// Each command on an input of the usual size, and on one ten times as large.
import { scriptAgent } from '../test/support/agent.ts';
import { taskFile, withPlan } from '../test/support/documents.ts';
import { plan } from '../test/support/replies.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Benchmark, type Figure, ratio } from './measure.ts';

const times = <T>(count: number, make: (number: number) => T) => Array.from({ length: count }, (_, at) => make(at + 1));

interface Case {
  name: string;
  usual: number;
  command: string[];
  prepare(box: Sandbox, size: number): void;
}

const CASES: Case[] = [
  {
    name: 'planned tasks in a chain',
    usual: 50,
    command: ['status'],
    prepare(box, size) {
      for (const id of times(size, (number) => 10 * number)) {
        const task = taskFile(`Part ${id}`, `\n## Dependencies\n\n- Part ${id - 10}\n`);
        box.write({ [`.task/${id}-part-${id}.md`]: task, [`.plan/${id}-part-${id}.md`]: plan() });
      }
    },
  },
  {
    name: 'KB of plan',
    usual: 20,
    command: ['to-tickets', '10', '--dry-run'],
    prepare(box, size) {
      // A sixth of a kilobyte, which stands in six sections.
      const text = times(
        size,
        () =>
          `### Step\n\n${'Keep the *basket* in `src/basket.ts`. '.repeat(3)}\n\n- Store it\n- Restore it\n- Test them both`,
      );
      box.write({ ...withPlan, '.plan/0010-user-login.md': plan(text.join('\n\n')) });
    },
  },
  {
    name: 'tasks in a backlog',
    usual: 100,
    command: ['to-tickets', 'tasks.md', '--dry-run'],
    prepare: (box, size) =>
      box.write({ 'tasks.md': times(size, (number) => `- [ ] T${number} Part ${number}\n`).join('') }),
  },
  {
    name: 'changed files of 200 lines',
    usual: 30,
    command: ['orch', '10', '--fresh'],
    prepare(box, size) {
      box.write(withPlan);
      scriptAgent(box, { implement: { run: `for file in $(seq ${size}); do seq $$ $(($$ + 199)) > $file.js; done` } });
    },
  },
  {
    name: 'thousand lines of check output',
    usual: 100,
    command: ['orch', '10', '--fresh'],
    prepare(box, size) {
      box.write(withPlan);
      scriptAgent(box, { implement: { run: 'echo $$ > a.js' } });
      box.configure({ verify: [`yes 'src/a.c:1:2: warning: unused' | head -${size}000`] });
    },
  },
];

async function measure({ name, usual, command, prepare }: Case): Promise<Figure> {
  const [large, small] = [10 * usual, usual].map((size) => {
    const box = new Sandbox();
    prepare(box, size);
    return box;
  });
  const run = async (box: Sandbox) => {
    const { failed, stdout, stderr } = await box.lemnos(...command);
    if (failed) throw new Error(stdout + stderr);
  };
  try {
    const measured = await ratio(
      () => run(large),
      () => run(small),
      3,
    );
    return { name: `${command[0]}, ${10 * usual} against ${usual} ${name}`, ...measured, atMost: 10 };
  } finally {
    large.remove();
    small.remove();
  }
}

const benchmark: Benchmark = async () => {
  const figures = [];
  for (const each of CASES) figures.push(await measure(each));
  return figures;
};

export default benchmark;
