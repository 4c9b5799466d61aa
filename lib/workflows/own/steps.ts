// Hands the steps of `Run` to a project's own workflow. It guards their names and their order, and notes what they change.
import type * as z from 'zod';
import { untilAborted } from '../../base/abort.ts';
import { LemnosError } from '../../base/errors.ts';
import type { WorkflowResult } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import type { AskOptions } from '../../runs/step-api.ts';
import { watchForTampering } from '../../runs/tampering.ts';
import { planWorkflow } from '../plan/workflow.ts';
import { enter } from '../workflow.ts';
import type { Verdict, WorkflowApi } from './api.ts';
import { Changes, type TreeStep } from './changes.ts';
import { load } from './module.ts';
import { changeTree, check, exec, orch } from './tree-steps.ts';

export class Steps {
  readonly changes = new Changes();
  readonly #run: Run;
  readonly #names = new Set<string>();
  /** The steps in progress, and whether each only reads. */
  readonly #running = new Map<string, { onlyReads: boolean; work: Promise<unknown> }>();
  /** A stop, a question or a failure of Lemnos's own. It ends the run even if the workflow catches it. */
  #ending: LemnosError | undefined;

  constructor(run: Run) {
    this.#run = run;
  }

  api(text: string): WorkflowApi {
    return {
      text,
      root: this.#run.project.root,
      // The whole of zod, where the bundle holds only the parts that Lemnos uses.
      get z() {
        return load('zod');
      },
      ask: (name: string, options: AskOptions) => this.#ask(name, options) as Promise<string>,
      askPerson: (name, ...question) => this.#step(name, (run) => run.askPerson('person', ...question)),
      once: (name, work) => this.#change(name, ({ signal }) => untilAborted(signal, async () => work(signal))),
      exec: (name, [program = '', ...args]) => this.#change(name, (run) => exec(run, [program, ...args])),
      check: (name) => this.#judge(name, check),
      plan: (name, { task }) =>
        this.#step(name, async (run) => verdictOf(await enter(planWorkflow, run, { task: pathOf(run, task) }))),
      orch: (name, on) => this.#judge(name, (run) => orch(run, on)),
      gate: async (name, on) => {
        const { unreviewed } = this.changes;
        if (!unreviewed) return { passed: true, message: 'There is no change to review.', issues: [] };
        return this.#judge(name, (run) => orch(run, on, unreviewed));
      },
    };
  }

  /** Waits for the steps that the workflow did not, and throws what should end the run. */
  async settle(): Promise<void> {
    await Promise.allSettled([...this.#running.values()].map(({ work }) => work));
    if (this.#ending) throw this.#ending;
  }

  #ask(name: string, { prompt, role, access, reply }: AskOptions & { reply?: z.ZodType }) {
    const ask = (run: Run) => run.ask(name, { prompt, role, access, reply });
    if (access !== 'write') return this.#step(name, ask, true);
    return this.#change(name, (run) => {
      const endWatch = watchForTampering(run.context, []);
      return ask(run).finally(endWatch);
    });
  }

  async #change<Value>(name: string, work: (run: Run) => Promise<Value>): Promise<Value> {
    const { value, ...step } = await this.#step(name, (run) => changeTree(run, () => work(run)));
    this.changes.add(step);
    return value;
  }

  async #judge(name: string, work: (run: Run) => Promise<TreeStep>): Promise<Verdict> {
    const step = await this.#step(name, work);
    this.changes.add(step);
    return verdictOf(step.judged as WorkflowResult);
  }

  /** A finished step replays without entering `body`, so a later change to the tree cannot reopen it. */
  async #step<Value>(name: string, body: (run: Run) => Promise<Value>, onlyReads = false): Promise<Value> {
    if (this.#ending) throw this.#ending;
    if (typeof name !== 'string' || !name) throw new Error('A step takes its name as its first argument');
    if (this.#names.has(name)) throw new Error(`Two steps are called "${name}". Give each a name of its own`);
    const [other] = [...this.#running].find(([, step]) => !(onlyReads && step.onlyReads)) ?? [];
    if (other) throw new Error(`"${name}" began during "${other}". Only agents that read may work side by side`);
    this.#names.add(name);

    const run = this.#run.within(encodeURIComponent(name));
    // The body starts a tick later, so that a step inside it finds this one running.
    const work = run.once('own-step', () => Promise.resolve(run).then(body), name);
    this.#running.set(name, { onlyReads, work });
    try {
      // A copy through JSON, so that the first run sees just what a resumed one would.
      return JSON.parse(JSON.stringify({ value: await work })).value;
    } catch (error) {
      if (error instanceof LemnosError) this.#ending ??= error;
      throw error;
    } finally {
      this.#running.delete(name);
    }
  }
}

function pathOf(run: Run, task: string): string {
  return run.documents().findTask(task).path;
}

function verdictOf({ outcome, message, issues = [] }: WorkflowResult): Verdict {
  return { passed: outcome === 'passed', message, issues: issues.map(({ text }) => text) };
}
