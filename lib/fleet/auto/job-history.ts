// Reads from the journals of a ticket's jobs what was checked, reviewed and decided.
import { listed } from '../../base/text.ts';
import { answered, type Decision } from '../../documents/decisions.ts';
import type { CheckResult } from '../../evidence/checks.ts';
import { formatIssue, formatScore } from '../../runs/describe.ts';
import type { Round, RunEvent } from '../../runs/events.ts';
import { readEvents, replay } from '../../runs/journal.ts';
import type { RunState } from '../../runs/state.ts';
import type { RunSummary } from '../../runs/summaries.ts';
import { PLAN_GATE } from '../../workflows/gate.ts';
import { GUIDANCE } from '../../workflows/orch/guidance.ts';
import { CODE_ROUND } from '../../workflows/orch/records.ts';
import { inputOf } from '../../workflows/workflow.ts';
import { JOB, MOVE } from '../job/keys.ts';
import { branchOf, type FleetRepository } from '../repository.ts';

export interface Entry {
  at: string;
  text: string;
}

export interface JobHistory {
  /** The path of the task that the jobs worked from. It is absent when no journal is here. */
  task?: string;
  /** Each run of the checks and each review, oldest first. */
  evidence: Entry[];
  decisions: Decision[];
}

/** `runs` are the project's, newest first. */
export function readJobHistory(repository: FleetRepository, id: string, runs: RunSummary[]): JobHistory {
  const history: JobHistory = { evidence: [], decisions: [] };
  for (const run of runs.filter(({ start }) => start.workflow === JOB.name && start.subject === id).reverse()) {
    const { events } = readEvents(repository.store.root, run.id);
    const state = replay(run.id, events);
    const spec = inputOf(JOB, state);
    // Another ticket project may use the same id.
    if (!state || spec?.branch !== branchOf(repository, id)) continue;
    history.task = spec.task.path;
    history.evidence.push(...evidenceIn(events));
    history.decisions.push(...decisionsIn(state));
  }
  return history;
}

/** A verdict is listed only after a reviewer's turn, so one that a later stage or round takes over appears once. */
function evidenceIn(events: RunEvent[]): Entry[] {
  const asked = new Set<string>();
  return events.flatMap((event) => {
    if (event.type === 'turn-started') asked.add(event.step);
    const [code, move] = [CODE_ROUND.of(event), MOVE.of(event)];
    const lines: string[] = [];
    if (event.type === 'round' && event.round.gate === PLAN_GATE.name && asked.delete('review-plan'))
      lines.push(describeReview('plan', event.round));
    if (code?.results.length) lines.push(`checks: ${code.results.map(describeCheck).join('; ')}`);
    if (code?.review && asked.delete('review-code')) lines.push(describeReview('code', code.verdict));
    if (move && asked.delete('review-stage')) lines.push(`${move.from} review: ${move.verdict} - ${move.reason}`);
    return lines.map((text) => ({ at: event.at, text }));
  });
}

function describeCheck({ command, passed, gates, tests, failedTests = [], timedOut, flaky }: CheckResult): string {
  const details = [
    tests && `${tests.passed} passed, ${tests.failed} failed, ${tests.skipped} skipped`,
    failedTests.length > 0 && `failing: ${listed(failedTests)}`,
    flaky && 'flaky',
    !passed && !gates && 'red before the work too',
  ].filter(Boolean);
  const result = passed ? 'passed' : timedOut ? 'ran out of time' : 'failed';
  return `\`${command}\` ${result}${details.length ? ` (${details.join('; ')})` : ''}`;
}

function describeReview(subject: string, { passed, score, issues }: Round): string {
  const verdict = `${subject} review: ${passed ? 'PASS' : 'FAIL'} with ${formatScore(score ?? 0)}`;
  return passed || issues.length === 0 ? verdict : `${verdict} - ${issues.map(formatIssue).join('; ')}`;
}

function decisionsIn(state: RunState): Decision[] {
  const accepted = CODE_ROUND.all(state).flatMap(({ findings }) => findings.filter((finding) => finding.accepted));
  return [
    ...GUIDANCE.all(state).flatMap(({ question, words }) => (question ? answered(question, words) : [])),
    ...accepted.map(({ text, reason = 'It gave no reason.' }) => ({
      title: `Accept a finding: ${text}`,
      why: `The reviewer accepted it. ${reason}`,
    })),
  ];
}
