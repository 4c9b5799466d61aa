import { together } from '../base/settle-all.ts';
import { render } from '../documents/templates.ts';
import type { Question } from './agent-step.ts';

type Ask = <Answer>(question: Question<Answer>) => Promise<Answer>;

/** A step of the very-high tier: two passes, made into one answer. */
export async function askTwice<Answer>(root: string, question: Question<Answer>, ask: Ask): Promise<Answer> {
  const pass = (name: string) => ({ ...question, variant: [question.variant, name].filter(Boolean).join(' ') });
  const asked = async () => (await question.prompt()).trimEnd();

  // Two agents cannot share one tree, so the second goes over the work of the first.
  if (question.access === 'write') {
    await ask(pass('pass 1'));
    return ask({
      ...pass('pass 2'),
      prompt: async () => render(root, 'templates/second-pass', { prompt: await asked() }),
    });
  }

  const read = (reply: string) => ({ reply, answer: question.read(reply) });
  const [first, second] = await together(
    ['pass 1', 'pass 2'].map((name) => ask({ ...pass(name), read, reconcile: undefined })),
  );
  if (first && second && question.reconcile) return question.reconcile(first.answer, second.answer);
  const replies = { first: first?.reply.trim(), second: second?.reply.trim() };
  return ask({
    ...pass('reconcile'),
    prompt: async () => render(root, 'templates/reconcile', { prompt: await asked(), ...replies }),
  });
}
