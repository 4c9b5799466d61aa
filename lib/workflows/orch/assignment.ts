import type { Project } from '../../base/project.ts';
import { plural } from '../../base/text.ts';
import { Markdown } from '../../documents/markdown.ts';
import type { Plan } from '../../documents/plan.ts';
import { bareTitle } from '../../documents/task.ts';
import { browserCheckName } from '../../evidence/browser/review.ts';
import { requireBrowser } from '../../evidence/browser/visit.ts';
import { CheckCache } from '../../evidence/check-cache.ts';
import { type Check, checkCommands, chooseChecks, gating } from '../../evidence/checks.ts';
import { type Checkout, revision } from '../../repo/git.ts';
import { snapshot } from '../../repo/snapshot.ts';
import { formatScore } from '../../runs/describe.ts';
import type { Run } from '../../runs/run.ts';
import { backgroundOf, taskSource } from '../background.ts';
import { ASSIGNMENT, type Assignment, BASELINE, type Baseline, type OrchInput } from './records.ts';

const REFACTORING = /\brefactor|^(?:rename|extract|inline|reorgani[sz]e|restructure|clean ?up|tidy|deduplicate)\b/i;

export async function takeAssignment(run: Run, checkout: Checkout, input: OrchInput): Promise<Assignment> {
  const { config } = run.project;
  const baseline = input.earlier?.baseline ?? (await run.once(BASELINE, () => takeBaseline(run, checkout), 'baseline'));
  return run.once(ASSIGNMENT, async () => {
    const documents = run.documents();
    const task = documents.findTask(input.task);
    const plan = input.plan === undefined ? undefined : documents.readPlan(input.plan);
    const architecturePath = documents.architecturePath(task);
    const architecture = plan && documents.read(architecturePath);
    const { browserCheck } = config;
    const browser = task.changesUi && browserCheck ? [{ command: browserCheck, gates: true, evidence: true }] : [];
    if (task.changesUi && config.browser) await requireBrowser(run.project, config.browser, run.signal);
    const assignment = {
      ...baseline,
      checks: [...baseline.checks, ...browser],
      task: taskSource(task, documents),
      plan: plan && { path: plan.path, text: plan.text },
      architecture: architecture ? { path: architecturePath, text: architecture } : undefined,
      background: backgroundOf(task, documents, config.digestTokens),
      planRemarks: plan?.review?.issues,
      expectedFiles: task.files,
      changesUi: task.changesUi,
      unverifiable: task.changesUi && !browserCheck && !config.browser,
    };
    for (const caveat of caveats(assignment, plan)) run.note(caveat);
    return assignment;
  });
}

/** The checks for a round that begins now. Configured ones follow the config, so that a corrected one takes effect. */
export function currentChecks({ checks, configured }: Baseline, project: Project): Check[] {
  const { verify, browserCheck } = project.config;
  const browser = checks
    .filter(({ evidence }) => evidence)
    .map((check) => ({ ...check, command: browserCheck ?? check.command }));
  if (verify) return [...gating(verify), ...browser];
  // Detected checks cannot be tried on the baseline any more, so all of them gate.
  return [...(configured ? gating(checkCommands(project)) : checks.filter(({ evidence }) => !evidence)), ...browser];
}

/** The names of all that a round which begins now may run. Rounds are comparable while these stay the same. */
export function currentCommands(baseline: Baseline, project: Project): string[] {
  const { browser } = project.config;
  const commands = currentChecks(baseline, project).map(({ command }) => command);
  return browser ? [...commands, browserCheckName(browser)] : commands;
}

/** The task's requirements and the user's latest wish, with the ids by which the reviewer answers them. */
export function requirementsOf({ task }: Assignment, { revise }: OrchInput): { id: string; text: string }[] {
  const markdown = new Markdown(task.text);
  const texts = [...markdown.items(markdown.section('Requirements')), ...(revise ? [revise] : [])];
  return texts.map((text, index) => ({ id: `R${index + 1}`, text }));
}

/** Read from the task's title, because a coder's word for it would excuse any work from proof. */
export function isRefactoring({ task }: Assignment): boolean {
  return REFACTORING.test(bareTitle(new Markdown(task.text).title ?? ''));
}

export function checkCacheOf(run: Run): CheckCache {
  return new CheckCache(run.context.journal.files.folder);
}

async function takeBaseline(run: Run, checkout: Checkout): Promise<Baseline> {
  const configured = run.project.config.verify !== undefined;
  const cached = configured ? undefined : { cache: checkCacheOf(run), tree: await snapshot(checkout) };
  // Checks first, so that files they leave behind are not taken for the coder's work.
  const checks = await chooseChecks(run.project, run.signal, cached);
  const [tree, head] = await Promise.all([snapshot(checkout), revision(checkout.top, 'HEAD')]);
  return { tree, head, checks, configured };
}

function caveats({ checks, unverifiable }: Assignment, plan: Plan | undefined): string[] {
  const advisory = checks
    .filter(({ gates }) => !gates)
    .map(
      ({ command }) =>
        `\`${command}\` was red before the run, so it was only advisory. Mend it, or name your checks under \`verify\`.`,
    );
  const tolerant = checks.flatMap(({ command, knownFailures }) =>
    knownFailures
      ? `\`${command}\` had ${plural(knownFailures.length, 'failing test')} before the run, so only new failures counted.`
      : [],
  );
  return [
    plan && !plan.review && `${plan.path} is unscored, and was used without review.`,
    plan?.review?.outcome === 'below-threshold' &&
      `${plan.path} fell short of its gate, at ${formatScore(plan.review.score)}.`,
    checks.length === 0 && 'No checks were found. Name them under "verify" in .lemnos/config.json.',
    unverifiable &&
      'The task changes a user interface, and neither "browser" nor "browserCheck" is configured, so that is unverified.',
    ...advisory,
    ...tolerant,
  ].filter((caveat) => typeof caveat === 'string');
}
