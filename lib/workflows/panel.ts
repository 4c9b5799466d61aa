import { settleAll } from '../base/settle-all.ts';
import type { RoundSettings } from '../runs/events.ts';
import type { Run } from '../runs/run.ts';
import type { Reply, StepOptions } from '../runs/step-options.ts';
import { type Gate, type Review, total, underFloor } from './gate.ts';

interface ReviewStep extends Pick<StepOptions<Review>, 'round' | 'conversation'> {
  step: string;
  reply: Reply<Review>;
  /** `lens` is a paragraph for a reviewer who sits on a panel. */
  prompt(values: {
    lens: string | undefined;
    threshold: number;
    floor: number | undefined;
    continued: boolean;
  }): string | Promise<string>;
  /** A reviewer that remembers its last review needs only what is new. */
  canContinue?: boolean;
}

/** The one reviewer's review, or else the panel's as one. */
export async function askReviewers(run: Run, gate: Gate, settings: RoundSettings, step: ReviewStep): Promise<Review> {
  const { threshold, floor, panel } = settings;
  const prompt = (lens: string | undefined, continued: boolean) => () =>
    step.prompt({
      lens: lens && run.render('templates/panel-seat', { name: lens, focus: focusOf(run, lens) }),
      threshold,
      floor,
      continued,
    });
  const ask = (lens?: string) =>
    run.ask(step.step, {
      round: step.round,
      reply: step.reply,
      variant: lens,
      role: lens && run.agentsByRole[`${lens}-reviewer`] ? `${lens}-reviewer` : 'reviewer',
      access: 'read',
      // Each reviewer has a conversation of its own, which no author ever joins.
      conversation: [step.conversation ?? step.step, lens].join(' '),
      prompt: prompt(lens, false),
      followUp: step.canContinue ? prompt(lens, true) : undefined,
      reconcile: stricterOf,
    });
  if (!panel) return ask();

  const members = await settleAll(panel.lenses.map(async (lens) => ({ lens, ...(await ask(lens)) })));
  const approves = (member: Review) => total(gate, member) >= threshold && underFloor(member, settings).length === 0;
  const ranked = members.toSorted(
    (a, b) => Number(approves(b)) - Number(approves(a)) || total(gate, b) - total(gate, a),
  );
  // The work has enough approvals exactly when this member passes it, so its scores stand for the panel's.
  const deciding = ranked[(panel.approvals ?? members.length) - 1];
  return {
    scores: deciding?.scores ?? {},
    issues: members.flatMap(({ lens, issues }) =>
      issues.map((issue) => ({ ...issue, text: `[${lens}] ${issue.text}` })),
    ),
    completed: [...new Set(members.flatMap(({ completed = [] }) => completed))],
    ...allAnswers(members),
    panel: Object.fromEntries(members.map((member) => [member.lens, total(gate, member)])),
  };
}

/** What a reviewer with that lens looks for. */
export function focusOf(run: Run, lens: string): string {
  return run.render(`templates/lenses/${lens}`, {}).trim();
}

/** The lower of each score, the issues and answers of both, and the ticks that both confirm. */
function stricterOf(first: Review, second: Review): Review {
  const lower = Object.entries(first.scores).map(([name, score]) => [name, Math.min(score, second.scores[name] ?? 0)]);
  const issues = [...first.issues, ...second.issues].map((issue) => [JSON.stringify(issue), issue] as const);
  return {
    scores: Object.fromEntries(lower),
    issues: [...new Map(issues).values()],
    completed: first.completed?.filter((item) => second.completed?.includes(item)),
    ...allAnswers([first, second]),
  };
}

/** Every answer is kept. Where two disagree, the code gate takes the stricter. */
function allAnswers(reviews: Review[]): Pick<Review, 'requirements' | 'rulings'> {
  return {
    requirements: reviews.flatMap(({ requirements = [] }) => requirements),
    rulings: reviews.flatMap(({ rulings = [] }) => rulings),
  };
}
