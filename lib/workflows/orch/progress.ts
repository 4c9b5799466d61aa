// Compares the rounds of a run: which is the best, and whether the latest ones got anywhere.
import { failedGates } from '../../evidence/checks.ts';
import type { CodeRound } from './records.ts';

const ROUNDS_WITHOUT_PROGRESS = 2;

/** Among equals the latest is the best, since it needs no files to be put back. */
export function bestOf(rounds: CodeRound[]): CodeRound | undefined {
  return comparable(rounds).toSorted(compare).at(-1);
}

/** The commands of the round's checks, if it ended on red ones. */
export function failedChecksOf(round: CodeRound | undefined): string[] | undefined {
  if (!round || !isRed(round)) return undefined;
  return round.verdict.settings?.checks ?? round.results.map(({ command }) => command);
}

/** Whether the last two rounds both ended with no file changed. */
export function isEmptyTwice(rounds: CodeRound[]): boolean {
  const isEmpty = ({ files, findings }: CodeRound) => files.length === 0 && !findings.some(({ accepted }) => accepted);
  return rounds.slice(-2).filter(isEmpty).length === 2;
}

export function isStuck(allRounds: CodeRound[]): boolean {
  if (isEmptyTwice(allRounds)) return true;
  // Being sent back for a test is no failed try.
  const rounds = comparable(allRounds).filter(
    ({ askedForProof }, index, all) => !askedForProof || all[index - 1]?.askedForProof,
  );
  const latest = rounds
    .map((round, index) => isProgress(round, rounds.slice(0, index)))
    .slice(-ROUNDS_WITHOUT_PROGRESS);
  return latest.length === ROUNDS_WITHOUT_PROGRESS && !latest.includes(true);
}

/** The rounds since the user last edited the tree or the checks. Earlier ones judged something else. */
function comparable(rounds: CodeRound[]): CodeRound[] {
  const circumstances = ({ outsideEdits, verdict }: CodeRound) =>
    JSON.stringify([outsideEdits, verdict.settings?.checks]);
  const last = rounds.at(-1);
  return rounds.slice(rounds.findLastIndex((round) => last && circumstances(round) !== circumstances(last)) + 1);
}

function isProgress(round: CodeRound, earlier: CodeRound[]): boolean {
  if (earlier.every((other) => compare(round, other) > 0)) return true;
  if (round.review) return earlier.every((other) => !other.review || blockers(round) < blockers(other));
  // One error often hides the next, so a failure that has not been seen before is a step forward.
  return isRed(round) && earlier.every((other) => !other.evidence && failureOf(other) !== failureOf(round));
}

function compare(a: CodeRound, b: CodeRound): number {
  const [first, second] = [rankOf(a), rankOf(b)];
  return first.map((value, index) => value - (second[index] ?? 0)).find(Boolean) ?? 0;
}

/** What counts for a round, most important first. */
function rankOf(round: CodeRound): number[] {
  const { files, findings, verdict, results } = round;
  return [
    Number(files.length > 0),
    Number(!isRed(round)),
    Number(findings.every(({ accepted }) => accepted)),
    verdict.score ?? -1,
    -blockers(round),
    -failedGates(results).reduce((sum, { tests }) => sum + (tests?.failed || 1), 0),
  ];
}

function isRed({ results }: CodeRound): boolean {
  return failedGates(results).length > 0;
}

function blockers({ verdict }: CodeRound): number {
  return verdict.issues.filter(({ blocking }) => blocking).length;
}

/** Digits are left out, because times and line numbers change from run to run. */
function failureOf({ results }: CodeRound): string {
  const failures = failedGates(results).map(({ command, failedTests, output }) => [
    command,
    failedTests ?? output.replace(/\d+/g, ''),
  ]);
  return JSON.stringify(failures);
}
