import { UsageError } from '../base/errors.ts';
import type { Agent } from '../engines/engine.ts';
import { prepareAgents } from '../engines/index.ts';
import type { WorkflowResult } from '../runs/events.ts';
import { Key } from '../runs/key.ts';
import type { Run } from '../runs/run.ts';
import { rolesOf } from '../workflows/commands.ts';
import type { OrchInput } from '../workflows/orch/records.ts';
import { orchWorkflow } from '../workflows/orch/workflow.ts';
import { planWorkflow } from '../workflows/plan/workflow.ts';
import { quickInput } from '../workflows/quick.ts';
import { makeRequest } from '../workflows/request.ts';
import { taskWorkflow } from '../workflows/task.ts';
import { enter } from '../workflows/workflow.ts';

/** Recorded, because the task would take another number when the attempt is resumed. */
const QUICK_INPUT = new Key<OrchInput>('quick-input');

export const ARM_KINDS = ['bare', 'quick', 'full'] as const;
type ArmKind = (typeof ARM_KINDS)[number];

/** One way of working on a request, with its models. */
export interface Arm {
  /** As the user typed it, such as `quick=sonnet+opus`. */
  name: string;
  kind: ArmKind;
  /** Plays every role. The config decides when absent. */
  model?: string;
  /** Reviews in place of `model`. */
  reviewer?: string;
}

interface Method {
  /** The slash commands whose roles it needs. */
  commands: string[];
  /** Its turns when nothing needs repair. */
  fewestTurns: number;
  /** `runFor` gives the run with the agents of one of the commands. */
  work(runFor: (command: string) => Promise<Run>, request: string): Promise<WorkflowResult>;
}

const METHODS: Record<ArmKind, Method> = {
  bare: { commands: ['orch'], fewestTurns: 1, work: async (runFor, request) => askOnly(await runFor('orch'), request) },
  quick: {
    commands: ['quick'],
    fewestTurns: 2,
    async work(runFor, request) {
      const run = await runFor('quick');
      const input = await run.once(QUICK_INPUT, () => quickInput(run.documents(), makeRequest(request)));
      return enter(orchWorkflow, run, input);
    },
  },
  full: {
    commands: ['auto_task', 'auto_plan', 'orch'],
    fewestTurns: 6,
    async work(runFor, request) {
      const { files: [task = ''] = [] } = await enter(taskWorkflow, await runFor('auto_task'), makeRequest(request));
      // A plan that falls short is implemented all the same, so that the code decides the case.
      const planning = await runFor('auto_plan');
      await enter(planWorkflow, planning, { task });
      const documents = planning.documents();
      return enter(orchWorkflow, await runFor('orch'), { task, plan: documents.planPath(documents.findTask(task)) });
    },
  },
};

/** Reads names such as `bare`, `quick=sonnet` and `full=sonnet+opus`. */
export function parseArms(names: string[]): Arm[] {
  const arms = names.map(parseArm);
  const slugs = names.map(slugOf);
  const repeated = names.find((name, at) => slugs.indexOf(slugOf(name)) !== at);
  if (repeated) throw new UsageError('bad-arm', `The arm ${repeated} is named twice. Name each arm once.`);
  return arms;
}

function parseArm(name: string): Arm {
  const [, word, model, reviewer] = /^(\w+)(?:=([^+]+)(?:\+([^+]+))?)?$/.exec(name) ?? [];
  const kind = ARM_KINDS.find((each) => each === word);
  if (!kind) {
    const forms = `${ARM_KINDS.join(', ')}, each perhaps followed by =<model> or =<model>+<reviewer>`;
    throw new UsageError('bad-arm', `"${name}" is no arm. The arms are ${forms}.`);
  }
  if (kind === 'bare' && reviewer)
    throw new UsageError('bad-arm', `The bare arm has no reviewer. Write bare=${model} instead of ${name}.`);
  return { name, kind, model, reviewer };
}

/** An arm's name as a part of a file's name. */
export function slugOf(name: string): string {
  return name.toLowerCase().replace(/[^\w.]+/g, '-');
}

export function fewestTurns({ kind }: Arm): number {
  return METHODS[kind].fewestTurns;
}

/** Throws when an arm names an agent, a model or an engine that is not there. */
export async function requireAgents(run: Run, arm: Arm): Promise<void> {
  for (const command of METHODS[arm.kind].commands) await withAgents(run, arm, command);
}

/** Has the arm work on a request in the run's project. */
export function runArm(run: Run, arm: Arm, request: string): Promise<WorkflowResult> {
  return METHODS[arm.kind].work((command) => withAgents(run, arm, command), request);
}

async function withAgents(run: Run, { model, reviewer = model }: Arm, command: string): Promise<Run> {
  const roles = Object.entries(rolesOf(run.project.root, command)).map(([name, role]) => [
    name,
    { ...role, choice: name === 'reviewer' ? reviewer : model },
  ]);
  return run.within(command, await prepareAgents(Object.fromEntries(roles), run.project, run.context.engine));
}

/** Gives the request alone to the engine's default agent, on the coder's model. */
async function askOnly(run: Run, request: string): Promise<WorkflowResult> {
  const uninstructed = ({ engine, model, fallbacks }: Agent): Agent => ({
    name: 'bare',
    engine,
    model,
    native: false,
    instructions: '',
    fallbacks: fallbacks?.map(uninstructed),
  });
  const { coder } = run.agentsByRole;
  await run
    .within('bare', coder ? { coder: uninstructed(coder) } : {})
    .ask('bare', { prompt: request, access: 'write' });
  return { outcome: 'passed', message: 'Its turn ended.' };
}
