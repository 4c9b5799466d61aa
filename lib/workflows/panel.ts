import { settleAll } from '../base/settle-all.ts';
import { render } from '../documents/templates.ts';
import type { AgentStep } from '../runs/agent-step.ts';
import type { Run } from '../runs/run.ts';
import { type Gate, type Review, total } from './gate.ts';

interface ReviewStep extends Pick<AgentStep<Review>, 'step' | 'round' | 'read'> {
  /** `lens` is a paragraph for a reviewer who sits on a panel. */
  prompt(values: { lens: string | undefined; threshold: number }): string | Promise<string>;
}

/** The one reviewer's review, or else the panel's as one. */
export async function askReviewers(run: Run, gate: Gate, agentStep: ReviewStep): Promise<Review> {
  const { root, config } = run.project;
  const ask = (lens?: string) =>
    run.ask({
      ...agentStep,
      variant: lens,
      role: lens && run.agentsByRole[`${lens}-reviewer`] ? `${lens}-reviewer` : 'reviewer',
      access: 'read',
      prompt: () =>
        agentStep.prompt({
          lens: lens && render(root, 'templates/panel-seat', { name: lens, focus: focusOf(root, lens) }),
          threshold: config.review.threshold,
        }),
      reconcile: stricterOf,
    });
  const panel = config.review.panels[gate.name];
  if (!panel) return ask();

  const members = await settleAll(panel.lenses.map(async (lens) => ({ lens, ...(await ask(lens)) })));
  // The work has enough approvals exactly when this seat passes it, so its scores stand for the panel's.
  const deciding = members.toSorted((a, b) => total(gate, b) - total(gate, a))[(panel.approvals ?? members.length) - 1];
  return {
    scores: deciding?.scores ?? {},
    issues: members.flatMap(({ lens, issues }) =>
      issues.map((issue) => ({ ...issue, text: `[${lens}] ${issue.text}` })),
    ),
    completed: [...new Set(members.flatMap(({ completed = [] }) => completed))],
    panel: Object.fromEntries(members.map((member) => [member.lens, total(gate, member)])),
  };
}

/** What a reviewer with that lens looks for. */
export function focusOf(root: string, lens: string): string {
  return render(root, `templates/lenses/${lens}`, {}).trim();
}

/** The lower of each score, the issues of both, and the ticks that both confirm. */
function stricterOf(first: Review, second: Review): Review {
  const lower = Object.entries(first.scores).map(([name, score]) => [name, Math.min(score, second.scores[name] ?? 0)]);
  const issues = [...first.issues, ...second.issues].map((issue) => [JSON.stringify(issue), issue] as const);
  return {
    scores: Object.fromEntries(lower),
    issues: [...new Map(issues).values()],
    completed: first.completed?.filter((item) => second.completed?.includes(item)),
  };
}
