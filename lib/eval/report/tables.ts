// The report's tables as rows of text, for the terminal and the page alike. The first row of each is its heading.
import { dollars, oneLine, table, truncate } from '../../base/text.ts';
import { formatScore } from '../../runs/describe.ts';
import { hasUnknownCost } from '../../runs/spend.ts';
import type { Attempt } from '../attempt.ts';
import { type ArmSummary, LEVELS, type Report } from './report.ts';

const MAX_SUBJECT_CHARS = 48;

export function reportText(report: Report): string {
  return [
    table(caseRows(report)),
    table(armRows(report)),
    `Solved, of the attempts with each verdict:\n${table(verdictRows(report))}`,
    ...caveats(report),
  ].join('\n\n');
}

export function armRows({ arms }: Report): string[][] {
  const rows = Object.entries(arms).map(([name, arm]) => [
    name,
    `${arm.solved} of ${arm.cases}`,
    arm.cases ? arm.interval.map(percent).join(' to ') : '-',
    costOf(arm),
    arm.costPerSolvedUsd === null ? '-' : dollars(arm.costPerSolvedUsd),
    String(arm.turns),
    arm.turnsPerSolved?.toFixed(1) ?? '-',
    arm.cases ? duration(arm.seconds / arm.cases) : '-',
  ]);
  return [['arm', 'solved', '95% interval', 'cost', 'per solved', 'turns', 'per solved', 'time per case'], ...rows];
}

export function verdictRows({ arms }: Report): string[][] {
  const share = ({ solved, cases }: { solved: number; cases: number }) => (cases ? `${solved} of ${cases}` : '-');
  const rows = Object.entries(arms).map(([name, { cases, solved, passed, passedAndSolved, evidence }]) => [
    name,
    share({ cases: passed, solved: passedAndSolved }),
    share({ cases: cases - passed, solved: solved - passedAndSolved }),
    ...LEVELS.map((level) => share(evidence[level])),
  ]);
  return [['arm', 'passed', 'not passed', ...LEVELS], ...rows];
}

function caseRows({ cases, arms }: Report): string[][] {
  const names = Object.keys(arms);
  const rows = cases.map(({ id, request, attempts }, at) => [
    String(at + 1),
    id,
    subjectLine(request),
    ...names.map((name) => resultOf(attempts[name])),
  ]);
  return [['', 'case', 'request', ...names], ...rows];
}

export function resultOf(attempt: Attempt | undefined): string {
  if (!attempt) return 'not run';
  return attempt.solved ? 'solved' : 'not solved';
}

/** What the arm itself made of its work. */
export function verdictOf({ passed, score, evidence }: Attempt): string {
  const parts = [passed ? 'passed' : 'not passed', score !== null && `score ${formatScore(score)}`, evidence];
  return parts.filter(Boolean).join(', ');
}

/** What a reader must know before comparing the arms. */
export function caveats({ cases, arms }: Report): string[] {
  const all = Object.values(arms);
  const overlap =
    Math.max(...all.map(({ interval }) => interval[0])) <= Math.min(...all.map(({ interval }) => interval[1]));
  return [
    all.some((arm) => arm.cases < cases.length) && 'Not every attempt has finished. Only those that have are counted.',
    all.length > 1 && overlap && 'The intervals overlap, so any difference between the arms may be chance.',
  ].filter((caveat) => typeof caveat === 'string');
}

export function subjectLine(request: string): string {
  return truncate(oneLine(request.split('\n', 1)[0] ?? ''), MAX_SUBJECT_CHARS);
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

/** A turn that reports no cost is not free. */
function costOf(arm: ArmSummary): string {
  if (!hasUnknownCost(arm)) return dollars(arm.costUsd);
  return arm.costUsd > 0 ? `over ${dollars(arm.costUsd)}` : 'unknown';
}

function duration(seconds: number): string {
  return seconds < 100 ? `${Math.round(seconds)} s` : `${(seconds / 60).toFixed(1)} min`;
}
