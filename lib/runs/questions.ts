import { UsageError } from '../base/errors.ts';
import type { Question } from './events.ts';
import { Journal } from './journal.ts';
import { Key } from './key.ts';
import type { RunState } from './state.ts';
import { Stopped } from './stop.ts';

export type { Question };

/** Puts questions to whoever is there. Gives one answer for each, blank where it was skipped, or undefined when dismissed. */
export type AskPerson = (questions: Question[], signal: AbortSignal) => Promise<string[] | undefined>;

/** What one step asked, and the answers so far. */
interface Exchange {
  scope: string;
  questions: Question[];
  /** Blank where a question has no answer. */
  answers: string[];
  /** False while the run waits for an answer. */
  closed: boolean;
}

const EXCHANGE = new Key<Exchange>('exchange');

/** Ends a run until a person answers. */
export class WaitsForAnswer extends Stopped {
  readonly questions: Question[];

  constructor(questions: Question[]) {
    super('question', 'The run waits for your answer.');
    this.questions = questions;
  }
}

/** Asks a person once in the life of a run. `Run.askQuestions` describes the outcomes. */
export async function askOnce(
  { journal, signal, askPerson }: { journal: Journal; signal: AbortSignal; askPerson?: AskPerson },
  scope: string,
  questions: Question[],
  optional: boolean,
): Promise<string[] | undefined> {
  const record = (exchange: Exchange) => {
    journal.append(EXCHANGE.event(exchange, scope));
    return exchange;
  };
  let exchange =
    EXCHANGE.in(journal.state, scope) ??
    record({ scope, questions, answers: questions.map(() => ''), closed: questions.length === 0 });

  if (!exchange.closed) {
    signal.throwIfAborted();
    const given = await askPerson?.(unanswered(exchange), signal).finally(() => signal.throwIfAborted());
    exchange = withAnswers(exchange, given ?? []);
    if (given || optional) exchange = record({ ...exchange, closed: exchange.closed || optional });
  }
  if (!exchange.closed) throw new WaitsForAnswer(unanswered(exchange));
  return optional && !exchange.answers.some(Boolean) ? undefined : exchange.answers;
}

/** The questions that a run has asked and cannot go on without. */
export function openQuestions(state: RunState): Question[] {
  const exchange = openExchange(state);
  return exchange ? unanswered(exchange) : [];
}

/** Records the answer to the first open question of a run that is not going, and returns it as it was read. */
export async function recordAnswer(root: string, state: RunState, text: string): Promise<string> {
  const { id, start } = state;
  const [question] = openQuestions(state);
  if (!question) throw new UsageError('no-question', `Run ${id} has had its answer. Resume it to go on.`);
  const journal = await Journal.open(root, id, { ...start, budgetUsd: undefined, configuredUsd: undefined });
  try {
    const exchange = openExchange(journal.state);
    if (exchange) journal.append(EXCHANGE.event(withAnswers(exchange, [text]), exchange.scope));
    return readAnswer(question, text);
  } finally {
    journal.close();
  }
}

function openExchange(state: RunState): Exchange | undefined {
  const latest = EXCHANGE.all(state).at(-1);
  return latest?.closed || state.finalResult ? undefined : latest;
}

function unanswered({ questions, answers }: Exchange): Question[] {
  return questions.filter((_, index) => !answers[index]);
}

/** Fills the open questions in order. */
function withAnswers(exchange: Exchange, given: string[]): Exchange {
  const left = [...given];
  const answers = exchange.questions.map(
    (question, index) => exchange.answers[index] || readAnswer(question, left.shift() ?? ''),
  );
  return { ...exchange, answers, closed: answers.every(Boolean) };
}

/** A number picks that option, unless it is the text of an option itself. */
export function readAnswer({ options = [] }: Question, typed: string): string {
  const text = typed.trim();
  return (/^\d+$/.test(text) && !options.includes(text) && options[Number(text) - 1]) || text;
}
