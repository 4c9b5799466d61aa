// A coder may find the plan wrong. The reviewer rules on that as on a finding, and an upheld objection revises the plan.

import { LemnosError } from '../../base/errors.ts';
import { splitFrontMatter } from '../../base/front-matter.ts';
import { oneLine } from '../../base/text.ts';
import { withTicks } from '../../documents/checklist.ts';
import { unscoredPlan } from '../../documents/plan.ts';
import type { Finding } from '../../evidence/gather.ts';
import { Key } from '../../runs/key.ts';
import { documentDiff } from '../document-diff.ts';
import { readPlan } from '../plan/steps.ts';
import { replaceDocument } from '../saving.ts';
import { skillFor } from '../skills.ts';
import type { OrchContext } from './context.ts';
import { guidanceOf } from './guidance.ts';
import { type CodeRound, REVISED_PLAN } from './records.ts';

/** The plan as it was on disk when its revision began, so that an edit made meanwhile is not overwritten. */
const PLAN_BEFORE = new Key<{ before: string }>('plan-before');
const KIND = 'plan-wrong';

export function objectionFinding(objection: string | undefined): Finding[] {
  if (objection === undefined) return [];
  return [
    { kind: KIND, text: `The coder holds the plan to be wrong, and does not follow it: "${oneLine(objection)}"` },
  ];
}

/** Revises the plan if `round` upheld an objection to it, and holds later rounds to the new one. */
export async function revisePlanIfUpheld(
  context: OrchContext,
  { findings, verdict, review }: CodeRound,
): Promise<void> {
  const { run, assignment } = context;
  const upheld = findings.find(({ kind, accepted }) => kind === KIND && accepted);
  const { plan } = assignment;
  if (!upheld || !plan) return;
  const revised = await run.once(REVISED_PLAN.at(verdict.round), async () => {
    try {
      const { before, text } = await rewrite(
        context,
        verdict.round,
        `${upheld.text} The reviewer agrees: ${upheld.reason}`,
        review?.completed,
      );
      await replaceDocument(run, { path: plan.path, text }, before);
      return {
        path: plan.path,
        text,
        before,
        diff: documentDiff(plan.path, bodyOf(before), bodyOf(text)),
      };
    } catch (error) {
      if (!(error instanceof LemnosError) || !['attempts-used', 'edited-meanwhile'].includes(error.code)) throw error;
      run.note(`The reviewer agreed that the plan is wrong, but it was not revised. ${error.message}`);
      return null;
    }
  });
  if (revised) context.assignment = { ...assignment, plan: { ...plan, text: bodyOf(revised.text) }, planRemarks: [] };
}

async function rewrite(
  { run, assignment, ticks }: OrchContext,
  round: number,
  issue: string,
  completed: string[] = [],
) {
  const { task, plan, architecture, background } = assignment;
  const { before } = await run.once(PLAN_BEFORE.at(round), () => ({
    before: run.documents().readRaw(plan?.path ?? '') ?? '',
  }));
  const wish = guidanceOf(run)
    .map(({ words }) => words)
    .join('\n\n');
  const data = {
    task,
    background,
    wish,
    plan: bodyOf(before),
    architecture: architecture?.text ?? '',
    issues: [{ text: issue }],
    skill: skillFor(run, 'design'),
  };
  const body = await run.ask('refine-plan', {
    round,
    role: run.agentsByRole.planner ? 'planner' : 'reviewer',
    access: 'read',
    prompt: () => run.render('templates/refine-plan', data),
    reply: readPlan,
  });
  return { before, text: unscoredPlan(withTicks(body, ticks.ticked(), completed), before) };
}

function bodyOf(plan: string): string {
  return splitFrontMatter(plan, 'the plan').body;
}
