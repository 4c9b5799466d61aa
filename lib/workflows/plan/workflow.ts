import { plural } from '../../base/text.ts';
import { tickedItems } from '../../documents/checklist.ts';
import { Documents } from '../../documents/documents.ts';
import { formatPlan } from '../../documents/plan.ts';
import { formatScore } from '../../runs/describe.ts';
import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import { documentDiff } from '../document-diff.ts';
import { PLAN_GATE, type ScoredRound } from '../gate.ts';
import { replaceDocument } from '../saving.ts';
import type { Workflow } from '../workflow.ts';
import { mainDecisions } from './decisions.ts';
import { type Draft, type PlanContext, type PlanInput, PlanSteps, readPlanContext } from './steps.ts';

const IS_LAST = new Key<boolean>('is-last');
const SAVED = new Key<string[]>('saved');

interface Version extends Draft {
  review: ScoredRound;
}

/** /auto_plan: architecture, plan, then review and repair until it passes or the cap is reached. */
export const planWorkflow: Workflow<PlanInput> = {
  name: 'plan',
  version: 2,
  upgrade(run) {
    // Version 1 did not record whether a round was the last. What it did next shows that.
    for (let round = 1; run.recallRound(PLAN_GATE.name, round); round++) {
      const wentOn = ['refine-architecture', 'refine-plan'].some((step) => run.turnsOf({ step, round }).length);
      if (wentOn || run.recall(SAVED)) run.record(IS_LAST.at(round), !wentOn);
    }
  },
  async run(run, input) {
    const context = await run.once('brief', () => readPlanContext(run.project, input, run.documents()));
    const steps = new PlanSteps(run, context);

    let draft = await steps.firstDraft();
    let best: Version | undefined;
    let rounds = 0;
    for (;;) {
      const round = ++rounds;
      const review = await steps.review(draft, round);
      if (!best || review.passed || review.score >= best.review.score) best = { ...draft, review };
      const isLast = () => review.passed || round > run.project.config.review.maxRefinements;
      if (await run.once(IS_LAST.at(round), isLast)) break;
      draft = await steps.refine(draft, review);
    }

    const { score, passed, issues, round } = best.review;
    const files = await save(run, context, best, steps.research);
    const task = new Documents(run.project.root).shortName(input.task);
    const diff = changesTo(context, best);
    const report = run.render('templates/plan-summary', { decisions: mainDecisions(best) }).trim() || undefined;
    if (passed) {
      return {
        outcome: 'passed',
        message: `The plan passed with ${formatScore(score)}.`,
        score,
        files,
        diff,
        report,
        next: ['orch', task],
      };
    }
    const { threshold } = best.review.settings ?? run.project.config.review;
    const why = score < threshold ? `${threshold} is needed` : 'an issue blocks it';
    const message = `The plan fell short after ${plural(rounds - 1, 'refinement')}. Round ${round} scored best and is kept: ${formatScore(score)}, but ${why}.`;
    return { outcome: 'below-threshold', message, score, files, diff, report, issues, next: ['plan', task] };
  },
};

function save(
  run: Run,
  context: PlanContext,
  { architecture, plan, review }: Version,
  research: string | undefined,
): Promise<string[]> {
  return run.once(SAVED, async () => {
    const outcome = review.passed ? 'passed' : 'below-threshold';
    const planText = formatPlan(
      plan,
      { score: review.score, outcome, issues: review.issues.map(({ text }) => text) },
      context.plan.raw,
    );
    const changes = [
      ...(research ? [{ ...context.research, text: research }] : []),
      ...(architecture === context.architecture.text ? [] : [{ ...context.architecture, text: architecture }]),
      { ...context.plan, text: planText },
    ];
    for (const change of changes) await replaceDocument(run, change, change.raw);

    if (context.retiredIssues)
      run.note(
        `The revision retired ${plural(context.retiredIssues, 'open issue')}. The new review raises any that still holds.`,
      );
    const lostTicks = tickedItems(context.plan.text ?? '').length - tickedItems(plan).length;
    if (lostTicks > 0)
      run.note(`The revision dropped or reworded ${plural(lostTicks, 'ticked item')}; the diff shows which.`);
    return changes.map(({ path }) => path);
  });
}

function changesTo(context: PlanContext, draft: Draft): string | undefined {
  const patches = (['architecture', 'plan'] as const).flatMap((name) => {
    const { path, text } = context[name];
    return text === undefined ? [] : documentDiff(path, text, draft[name]);
  });
  return patches.join('') || undefined;
}
