import type { Project } from '../../base/project.ts';
import { Documents } from '../../documents/documents.ts';
import type { Plan } from '../../documents/plan.ts';
import { type Check, chooseChecks, gating } from '../../evidence/checks.ts';
import { type Checkout, revision } from '../../repo/git.ts';
import { snapshot } from '../../repo/snapshot.ts';
import { formatScore } from '../../runs/describe.ts';
import type { Issue } from '../../runs/events.ts';
import { listRuns } from '../../runs/history.ts';
import type { Run } from '../../runs/run.ts';
import { backgroundOf, type Source, taskSource } from '../background.ts';

/** Where a piece of work began. */
export interface Baseline {
  /** The working tree then, the user's own edits included. Changes are measured from it. */
  tree: string;
  head: string | undefined;
  checks: Check[];
  /** Paths that differ from `tree` and are no part of the work, such as those brought into a worktree. */
  ignoring?: string[];
}

export interface OrchInput {
  task: string;
  /** Absent with --no-plan. */
  plan?: string;
  /** Work to go on with. */
  earlier?: { baseline: Baseline; issues: Issue[] };
}

/** All that the coder and the reviewer are held to, read once so that an agent cannot change it. */
export interface Assignment extends Baseline {
  task: Source;
  plan: Source | undefined;
  architecture: Source | undefined;
  background: Source[];
  /** Those that the task says it will change, if it says. */
  expectedFiles?: string[];
  /** The task changes a user interface, and nothing can check one. */
  unverifiable: boolean;
}

const BASELINE = 'baseline';

export async function takeAssignment(run: Run, checkout: Checkout, input: OrchInput): Promise<Assignment> {
  const { project } = run;
  const baseline = input.earlier?.baseline ?? (await run.once(BASELINE, () => takeBaseline(run, checkout), 'baseline'));
  return run.once('assignment', () => {
    const documents = new Documents(project.root);
    const task = documents.findTask(input.task);
    const plan = input.plan === undefined ? undefined : documents.readPlan(input.plan);
    const architecturePath = documents.architecturePath(task);
    const architecture = plan && documents.read(architecturePath);
    const { browserCheck } = project.config;
    const browser = task.changesUi && browserCheck ? [{ command: browserCheck, gates: true, evidence: true }] : [];
    const assignment = {
      ...baseline,
      checks: [...baseline.checks, ...browser],
      task: taskSource(task, documents),
      plan: plan && { path: plan.path, text: plan.text },
      architecture: architecture ? { path: architecturePath, text: architecture } : undefined,
      background: backgroundOf(task, documents, project.config.digestTokens),
      expectedFiles: task.files,
      unverifiable: task.changesUi && !browserCheck,
    };
    for (const caveat of caveats(assignment, plan)) run.note(caveat);
    return assignment;
  });
}

/** The work of the last /orch on this task, unless it passed or the user has committed since. */
export async function unfinishedWork({ root, config }: Project, task: string): Promise<OrchInput['earlier']> {
  const last = listRuns(root, 'orch').find(({ start, turns }) => start.subject === task && turns.length > 0);
  if (!last || last.result?.outcome === 'passed') return undefined;
  const carried = (last.start.input as OrchInput).earlier;
  const baseline = carried?.baseline ?? (last.values.get(BASELINE) as Baseline);
  const [head, tree] = await Promise.all([revision(root, 'HEAD'), revision(root, `${baseline.tree}^{tree}`)]);
  if (head !== baseline.head || !tree) return undefined;

  const issues = last.result?.issues ?? [...last.rounds.values()].at(-1)?.issues ?? carried?.issues ?? [];
  // The user may have configured checks since. Detected ones cannot be tried again: the tree is no longer theirs alone.
  const checks = config.verify ? gating(config.verify) : baseline.checks;
  return { baseline: { ...baseline, checks }, issues };
}

async function takeBaseline(run: Run, checkout: Checkout): Promise<Baseline> {
  // Checks first, so that files they leave behind are not taken for the coder's work.
  const checks = await chooseChecks(run.project, run.signal);
  const [tree, head] = await Promise.all([snapshot(checkout), revision(checkout.top, 'HEAD')]);
  return { tree, head, checks };
}

function caveats({ checks, unverifiable }: Assignment, plan: Plan | undefined): string[] {
  const advisory = checks
    .filter(({ gates }) => !gates)
    .map(({ command }) => `\`${command}\` was red before the run, so it was only advisory.`);
  return [
    plan && !plan.review && `${plan.path} is unscored, and was taken as your word.`,
    plan?.review?.outcome === 'below-threshold' &&
      `${plan.path} fell short of its gate, at ${formatScore(plan.review.score)}.`,
    checks.length === 0 && 'No checks were found. Name them under "verify" in .lemnos/config.json.',
    unverifiable && 'The task changes a user interface, and no "browserCheck" is configured, so that is unverified.',
    ...advisory,
  ].filter((caveat) => typeof caveat === 'string');
}
