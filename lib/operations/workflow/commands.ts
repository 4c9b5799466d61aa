import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import { Documents } from '../../documents/documents.ts';
import { finishedAs } from '../../queries/finished.ts';
import { onlyFeature, onlyTask } from '../../queries/only-fit.ts';
import { openCheckout } from '../../repo/git.ts';
import { rolesOf } from '../../workflows/commands.ts';
import { checkDecomposable, decomposeWorkflow } from '../../workflows/decompose.ts';
import { featureWorkflow } from '../../workflows/feature.ts';
import { unfinishedWork } from '../../workflows/orch/unfinished.ts';
import { orchWorkflow } from '../../workflows/orch/workflow.ts';
import { readPlanContext } from '../../workflows/plan/steps.ts';
import { planWorkflow } from '../../workflows/plan/workflow.ts';
import { quickInput } from '../../workflows/quick.ts';
import { MAX_REQUEST_CHARS, makeRequest, subjectOf } from '../../workflows/request.ts';
import { taskWorkflow } from '../../workflows/task.ts';
import { defineOperation, type Operation } from '../operation.ts';
import { readOrchWords, startOfInstruction, suggestRevise } from './orch-words.ts';
import { startRevision } from './revision.ts';
import { budget, endsInResult, startRun } from './running.ts';

const taskName = z.string().min(1).optional().describe('its path, id or slug; else the only one that fits');
const agent = (role: string) =>
  z.string().optional().describe(`the ${role}: an agent, provider/model, or a word of a model's name`);

const task = defineOperation({
  ...endsInResult,
  name: 'auto_task',
  command: 'task',
  description: 'Write a numbered task, or revise one.',
  input: z.object({
    text: z.string().optional().describe('what you want, in your own words; with --revise, the path, id or slug'),
    revise: z.string().optional().describe('what to change in the existing document'),
    budget,
  }),
  positional: ['text...'],
  async handler({ text, revise, budget: budgetUsd }, context) {
    if (revise !== undefined) return startRevision('task', { name: text, revise, budgetUsd }, context);
    const input = makeRequest(text, await context.chat?.conversation());
    const roles = rolesOf(context.project.root, 'auto_task');
    return startRun(taskWorkflow, { subject: subjectOf(input), input, roles, budgetUsd }, context);
  },
});

const plan = defineOperation({
  ...endsInResult,
  name: 'auto_plan',
  command: 'plan',
  description: "Write or revise a task's architecture and plan, and review them.",
  input: z.object({
    task: taskName,
    planner: agent('planner'),
    reviewer: agent('reviewer'),
    revise: z.string().optional().describe('what to change in the existing plan'),
    budget,
  }),
  positional: ['task', 'planner', 'reviewer'],
  async handler({ task: name, planner, reviewer, revise, budget: budgetUsd }, context) {
    const { project, directory } = context;
    const work = revise ? 'revise-plan' : 'plan';
    const input = {
      task: new Documents(project.root).findTask(name ?? (await onlyTask(project, work)), directory).path,
      revise,
      reviseArchitecture: Boolean(revise),
    };
    // A damaged plan is refused here, before there is a run.
    readPlanContext(project, input);
    const roles = rolesOf(project.root, 'auto_plan', { planner, reviewer });
    return startRun(planWorkflow, { subject: input.task, input, roles, budgetUsd }, context);
  },
});

export const orch = defineOperation({
  ...endsInResult,
  name: 'orch',
  command: 'orch',
  description: 'Implement a task, check it and review it. Nothing is committed.',
  input: z.object({
    task: taskName,
    planAndAgents: z.array(z.string()).default([]).describe('[plan] [coder] [reviewer] [what to change]'),
    coder: agent('coder'),
    reviewer: agent('reviewer'),
    plan: z.boolean().default(true).describe('implement a small task without a plan'),
    revise: z
      .string()
      .trim()
      .min(1)
      .max(MAX_REQUEST_CHARS)
      .optional()
      .describe('what to change, in work that fell short or that passed'),
    fresh: z.boolean().default(false).describe('start from the tree as it is, not from where the last try began'),
    budget,
  }),
  positional: ['task', 'planAndAgents...'],
  startOfRevision: startOfInstruction,
  async handler({ task: name, planAndAgents, plan: withPlan, fresh, budget: budgetUsd, ...flags }, context) {
    const { project, directory } = context;
    const documents = new Documents(project.root);
    const work = flags.revise ? 'steer' : withPlan ? 'implement' : 'implement-unplanned';
    const task = documents.findTask(name ?? (await onlyTask(project, work)), directory);
    const {
      plan: namedPlan,
      coder = flags.coder,
      reviewer = flags.reviewer,
      revise,
    } = await readOrchWords(planAndAgents, flags.revise, task, context);
    const plan = withPlan ? documents.readPlan(namedPlan ?? documents.planPath(task))?.path : undefined;
    if (withPlan && !plan && !task.isQuick) {
      const id = documents.shortName(task.path);
      throw new UsageError('no-plan', `${task.path} has no plan. Write one first.`, {
        shellAdvice: `Use \`lemnos plan ${id}\`, or add --no-plan.`,
      });
    }
    const checkout = await openCheckout(project.root);
    const { earlier, tampered } = fresh ? {} : await unfinishedWork(project, checkout, task.path);
    const finished = fresh || earlier ? undefined : await finishedAs(project, checkout, task.path);
    // A run with nothing to do ends as passed, which must never be said of work that a person accepted.
    if (finished === 'accepted' && !revise)
      throw new UsageError(
        'accepted',
        `You accepted the work on ${task.path} as it is, so nothing was spent. Say what to change.`,
        { shellAdvice: 'Use --revise, or add --fresh to do it all again.' },
      );
    const followsUp = finished !== undefined;
    const roles = rolesOf(project.root, 'orch', { coder, reviewer });
    return startRun(
      orchWorkflow,
      { subject: task.path, input: { task: task.path, plan, earlier, revise, followsUp }, roles, budgetUsd, tampered },
      context,
    ).catch(suggestRevise);
  },
});

const quick = defineOperation({
  ...endsInResult,
  name: 'quick',
  command: 'quick',
  description: 'Make a small change from one sentence, check it and review it. Nothing is committed.',
  input: z.object({
    text: z.string().optional().describe('what you want, in your own words'),
    coder: agent('coder'),
    reviewer: agent('reviewer'),
    budget,
  }),
  positional: ['text...'],
  async handler({ text: words, coder, reviewer, budget: budgetUsd }, context) {
    const { root } = context.project;
    const request = { ...makeRequest(words), conversation: (await context.chat?.conversation()) ?? '' };
    // Outside a repository this refuses, before there is a run.
    await openCheckout(root);
    const input = quickInput(new Documents(root), request);
    const roles = rolesOf(root, 'quick', { coder, reviewer });
    return startRun(orchWorkflow, { subject: input.task, input, roles, budgetUsd }, context);
  },
});

const feature = defineOperation({
  ...endsInResult,
  name: 'auto_feature',
  command: 'feature',
  description: 'Write a feature, its architecture and the research behind it, or revise one.',
  input: task.input,
  positional: ['text...'],
  async handler({ text, revise, budget: budgetUsd }, context) {
    if (revise !== undefined) return startRevision('feature', { name: text, revise, budgetUsd }, context);
    const input = makeRequest(text, await context.chat?.conversation());
    const roles = rolesOf(context.project.root, 'auto_feature');
    return startRun(featureWorkflow, { subject: subjectOf(input), input, roles, budgetUsd }, context);
  },
});

const decompose = defineOperation({
  ...endsInResult,
  name: 'feature_decompose',
  command: 'decompose',
  description: 'Split a feature into tasks.',
  input: z.object({ feature: taskName, planner: agent('planner'), budget }),
  positional: ['feature', 'planner'],
  async handler({ feature: name, planner, budget: budgetUsd }, context) {
    const { root } = context.project;
    const documents = new Documents(root);
    const feature = documents.findFeature(name ?? (await onlyFeature(context.project)), context.directory);
    checkDecomposable(documents, feature);
    const roles = rolesOf(root, 'feature_decompose', { planner });
    return startRun(
      decomposeWorkflow,
      { subject: feature.path, input: { feature: feature.path }, roles, budgetUsd },
      context,
    );
  },
});

export const commands: Operation[] = [quick, task, plan, orch, feature, decompose];
