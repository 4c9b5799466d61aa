import { createInterface } from 'node:readline';
import { printable } from '../../base/text.ts';
import { formatQuestion } from '../../runs/describe.ts';
import type { AskPerson, Question } from '../../runs/questions.ts';
import type { ProgressView } from './terminal.ts';

/** Asks at the terminal. Undefined when there is none, as in a pipe or a script. */
export function terminalQuestions(view: ProgressView): AskPerson | undefined {
  if (!process.stdin.isTTY || !process.stderr.isTTY) return undefined;
  return (questions, signal) => view.pauseFor(() => readAnswers(questions, signal));
}

/** Reads one line for each question. Ctrl-D skips the rest. */
async function readAnswers(questions: Question[], signal: AbortSignal): Promise<string[]> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, signal });
  // While readline has the terminal, Ctrl-C is a key and not a signal.
  terminal.on('SIGINT', () => process.kill(process.pid, 'SIGINT'));
  const lines = terminal[Symbol.asyncIterator]();
  const answers: string[] = [];
  try {
    for (const question of questions) {
      process.stderr.write(`\n${printable(formatQuestion(question))}\n`);
      terminal.setPrompt(`${question.options?.length ? 'A number or your' : 'Your'} answer (Enter skips): `);
      terminal.prompt();
      const { done, value } = await lines.next();
      if (done) break;
      answers.push(value);
    }
    return answers;
  } finally {
    terminal.close();
    process.stderr.write('\n');
  }
}
