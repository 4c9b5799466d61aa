import { withAdvice } from '../base/errors.ts';
import { dollars, type FormatCommand, oneLine, paragraphs, plural, table, truncate } from '../base/text.ts';
import { waysToUnblock } from '../tickets/blockers.ts';
import type { EvidenceSummary, Issue, JobSummary, Question, Round, RunEvent, RunResult } from './events.ts';
import { hasUnknownCost, type Spend } from './spend.ts';
import type { RunState } from './state.ts';

/** How a stopped job reads in the summary, by its cause. */
const STOPS: Record<string, string> = { question: 'waits for you', declined: 'declined' };

/** Cut and never rounded up, so that 89.96 does not read as a pass. */
export function formatScore(score: number): string {
  return String(Math.floor(score * 10 + 1e-6) / 10);
}

export function formatUsage(spend: Spend): string {
  const { costUsd, tokens, unpricedTokens, unreported } = spend;
  if (!hasUnknownCost(spend)) return dollars(costUsd);
  if (costUsd === 0) return tokens ? `${tokens} tokens, cost unknown` : 'cost unknown';
  return `${dollars(costUsd)}, and ${unreported ? 'turns' : `${unpricedTokens} tokens`} of unknown cost`;
}

export function formatIssue(issue: Issue): string {
  return `${issue.blocking ? '(blocking) ' : ''}${withAdvice(oneLine(issue.text), issue)}`;
}

/** A question with its numbered options. */
export function formatQuestion({ text, options = [], ticket }: Question): string {
  return [
    ticket ? `${ticket} asks: ${text}` : text,
    ...options.map((option, index) => `  ${index + 1}. ${option}`),
  ].join('\n');
}

/** Phase, round, latest score and spend. */
export function liveLine(state: RunState): string {
  const score = [...state.rounds.values()].findLast((round) => round.score !== null)?.score;
  return [state.phase, typeof score === 'number' && `score ${formatScore(score)}`, formatUsage(state.usage)]
    .filter(Boolean)
    .join(' · ');
}

/** The line that an event leaves in a log, if it deserves one. */
export function logLine(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'turn-started': {
      const attempt = event.attempt > 1 ? `, attempt ${event.attempt}` : '';
      return `${event.label}${attempt}: ${event.agent}${event.model ? ` on ${event.model}` : ''}`;
    }
    case 'turn-ended':
      return event.unavailable ? `  unavailable: ${event.unavailable}` : event.error && `  failed: ${event.error}`;
    case 'reply-rejected':
      return `  reply refused: ${event.problem}`;
    case 'working':
      return event.quiet ? undefined : event.label;
    case 'log':
      return withAdvice(event.text, event);
    case 'round':
      return `  ${describeVerdict(event.round)}`;
    default:
      return undefined;
  }
}

/** The closing summary. `formatCommand` turns the next command into what the user types where they are. */
export function summarize(result: RunResult, formatCommand: FormatCommand): string {
  const { message, rounds, jobs = [], issues = [], files, diff, report, notes, attempts, next } = result;
  const turns = Object.entries(attempts).map(([step, count]) => `${step} ${count}`);
  const facts = [
    ...labelledRows('Files', files),
    ...(turns.length ? [['Attempts', turns.join(', ')]] : []),
    ...(result.reportFile ? [['Report', result.reportFile]] : []),
    ['Sandbox', result.sandboxed ? 'yes' : 'no'],
    ['Cost', formatUsage(result).replace(/^cost /, '')],
    ['Run', result.runId],
    ...(next ? [['Next', formatCommand(next)]] : []),
    ...labelledRows('Or', (result.alternatives ?? []).map(formatCommand)),
  ];
  const gates = [...new Set(rounds.map(({ gate }) => gate))].map((gate) =>
    scoreTable(rounds.filter((round) => round.gate === gate)),
  );
  const asked = (result.questions ?? []).map(formatQuestion);
  return paragraphs(
    withAdvice(message, result),
    report && asPlainText(report),
    diff?.trimEnd(),
    ...gates,
    jobTable(jobs, formatCommand),
    stillOpen(issues),
    notes.join('\n'),
    ...asked,
    table(facts),
  );
}

/** Rows of a table of facts, of which only the first has the label. */
export function labelledRows(label: string, values: string[]): string[][] {
  return values.map((value, index) => [index ? '' : label, value]);
}

export function stillOpen(issues: Issue[]): string {
  return issues.length ? `Still open:\n${issues.map((issue) => `- ${formatIssue(issue)}`).join('\n')}` : '';
}

/** A report is Markdown, but a terminal and the chat show text as it is. Lists and code spans read well already. */
export function asPlainText(markdown: string): string {
  return markdown.replace(/^(- )?\*\*(.+?)\*\*/gm, '$1$2');
}

function jobTable(jobs: JobSummary[], formatCommand: FormatCommand): string {
  const result = ({ outcome, verified, evidence, cause }: JobSummary) =>
    outcome === 'passed'
      ? `landed${!verified ? ', unverified' : evidence ? `, ${evidence.level}` : ''}`
      : outcome === 'stopped'
        ? (STOPS[cause ?? ''] ?? outcome)
        : 'blocked';
  const rows = jobs.map((job) => [
    job.ticket,
    truncate(job.title, 40),
    result(job),
    job.score === null ? '-' : formatScore(job.score),
    formatUsage(job),
  ]);
  const blockers = jobs.flatMap(({ ticket, outcome, detail, evidence, cause }) => {
    const caveats = outcome === 'passed' && evidence ? caveatsOf(evidence) : [];
    const text = [detail, ...caveats].filter(Boolean).join(' ');
    if (!text || (outcome === 'stopped' && cause !== 'declined')) return [];
    if (cause === 'declined')
      return `\n${ticket}: ${text} To unblock it: ${formatCommand(['ticket', 'clear-blocked', ticket])}`;
    const isBlocked = outcome === 'failed' || outcome === 'below-threshold';
    return [`\n${ticket}: ${text}`, ...(isBlocked ? [waysToUnblock(ticket, formatCommand)] : [])];
  });
  return jobs.length ? [table([['ticket', 'title', 'result', 'score', 'cost'], ...rows]), ...blockers].join('\n') : '';
}

/** What a person should know about work that passed: why it is less than proven, and the findings that were accepted. */
function caveatsOf({ reason, findings }: EvidenceSummary): string[] {
  return [...(reason ? [`Not proven: ${reason}`] : []), ...findings.map(({ text }) => `Accepted: ${text}`)];
}

function scoreTable(rounds: Round[]): string {
  const criteria = [...new Set(rounds.flatMap(({ scores }) => Object.keys(scores)))];
  const cell = (score: number | null | undefined) => (typeof score === 'number' ? formatScore(score) : '-');
  const rows = rounds.map((round) => [
    String(round.round),
    ...criteria.map((name) => cell(round.scores[name])),
    cell(round.score),
    round.score === null ? describeVerdict(round) : round.passed ? 'passed' : plural(round.issues.length, 'issue'),
  ]);
  const panels = rounds.flatMap(({ round, panel }) => {
    const members = Object.entries(panel ?? {}).map(([lens, score]) => `${lens} ${formatScore(score)}`);
    return panel ? `Panel, round ${round}: ${members.join(', ')}` : [];
  });
  return [table([['round', ...criteria, 'total'], ...rows]), ...panels].join('\n');
}

export function describeVerdict({ score, passed, issues }: Round): string {
  if (score === null) return truncate(oneLine(issues[0]?.text ?? 'not reviewed'), 80);
  return `score ${formatScore(score)}, ${passed ? 'passed' : plural(issues.length, 'issue')}`;
}
