import { basename } from 'node:path';
import { parseName } from '../documents/names.ts';
import { formatUsage } from './describe.ts';
import type { Alert, Outcome, RunResult } from './events.ts';
import type { Journal } from './journal.ts';
import { hasUnknownCost } from './spend.ts';
import type { RunState } from './state.ts';

export type NoticeEvent = Alert['event'] | 'ended' | 'budget';

/**
 * Tells a person that a run has ended or needs them. It may leave the machine, so it is made of ids, numbers and fixed
 * words alone. A run's own message will not do: it may quote a request, a model or a check.
 */
export interface Notice {
  event: NoticeEvent;
  runId: string;
  message: string;
  workflow: string;
  /** The name of the project's folder. */
  project: string;
  /** The id of the task or feature that the run works on. */
  document?: string;
  ticket?: string;
  /** Absent while the run goes on. */
  outcome?: Outcome;
  score?: number | null;
  costUsd: number;
  /** Present when `costUsd` leaves out turns whose cost is unknown. */
  costUnknown?: true;
}

const NEEDS: Record<Exclude<NoticeEvent, 'ended'>, string> = {
  blocked: 'is blocked',
  question: 'waits for your answer',
  permission: 'waits for a permission',
  budget: 'has used up its budget',
};

const ENDINGS: Record<Outcome, string> = {
  passed: 'passed',
  failed: 'failed',
  'below-threshold': 'fell short',
  stopped: 'was stopped',
};

/** Returns a function that gives the notices that a run has gained since the call before. */
export function noticeReader(root: string): (state: RunState) => Notice[] {
  let seen = 0;
  return (state) => {
    const { alerts, result } = state;
    const last = alerts.at(-1);
    // A question that got no answer on the spot ends the run, and has been announced already.
    const isKnown = result?.cause === 'question' && last?.event === 'question' && !last.ticket;
    const events = [...alerts, ...(result && !isKnown ? [{ event: eventOf(result), result }] : [])].slice(seen);
    seen += events.length;
    return events.map((event) => noticeOf(root, state, event));
  };
}

/** Wraps a function that waits for a person, so that each call raises an alert first. */
export function withAlert<Args extends unknown[], Answer>(
  journal: Journal,
  event: Alert['event'],
  ask: ((...args: Args) => Answer) | undefined,
): ((...args: Args) => Answer) | undefined {
  if (!ask) return undefined;
  return (...args) => {
    journal.append({ type: 'alert', alert: { event } });
    return ask(...args);
  };
}

/** What the end of a fleet's job asks of a person, if anything. The fleet's own end reports the rest. */
export function alertOfJob(result: RunResult, ticket: string): Alert | undefined {
  if (result.cause === 'question') return { event: 'question', ticket };
  return result.outcome === 'failed' || result.outcome === 'below-threshold' ? { event: 'blocked', ticket } : undefined;
}

function eventOf({ cause }: RunResult): NoticeEvent {
  if (cause === 'question') return 'question';
  return cause === 'budget' || cause === 'token-cap' ? 'budget' : 'ended';
}

function noticeOf(
  root: string,
  { id: runId, start: { workflow, subject }, usage }: RunState,
  { event, ticket, result }: { event: NoticeEvent; ticket?: string; result?: RunResult },
): Notice {
  const project = basename(root);
  // Any other subject is the first words of a request.
  const [, folder = '', file = ''] = /^(\.task|\.issue|\.feature)\/([^/]+\.md)$/.exec(subject) ?? [];
  const document = parseName(folder, file).id;
  const who = ticket ?? [workflow, document].filter(Boolean).join(' ');
  const what = event === 'ended' ? ENDINGS[result?.outcome ?? 'stopped'] : NEEDS[event];
  const message = `${project}: ${who} ${what}${result ? ` (${formatUsage(result)})` : ''}.`;
  const { outcome, score } = result ?? {};
  const cost = { costUsd: usage.costUsd, ...(hasUnknownCost(usage) && { costUnknown: true as const }) };
  return { event, runId, message, workflow, project, document, ticket, outcome, score, ...cost };
}
