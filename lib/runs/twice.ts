import { settleAll } from '../base/settle-all.ts';
import type { AgentStep } from './agent-step.ts';
import { renderIn } from './tampering.ts';
import type { RunContext } from './turn.ts';

type Ask = <Answer>(agentStep: AgentStep<Answer>) => Promise<Answer>;

/** A step of the very-high tier: two passes, made into one answer. */
export async function askTwice<Answer>(context: RunContext, agentStep: AgentStep<Answer>, ask: Ask): Promise<Answer> {
  const pass = (name: string) => ({
    ...agentStep,
    variant: [agentStep.variant, name].filter(Boolean).join(' '),
    // Each pass is to look with fresh eyes.
    conversation: undefined,
    followUp: undefined,
  });
  const asked = async () => (await agentStep.prompt()).trimEnd();

  // Two agents cannot share one tree, so the second goes over the work of the first.
  if (agentStep.access === 'write') {
    await ask(pass('pass 1'));
    return ask({
      ...pass('pass 2'),
      prompt: async () => renderIn(context, 'templates/second-pass', { prompt: await asked() }),
    });
  }

  const read = (reply: string) => ({ reply, answer: agentStep.read(reply) });
  const [first, second] = await settleAll(
    ['pass 1', 'pass 2'].map((name) => ask({ ...pass(name), read, reconcile: undefined })),
  );
  if (first && second && agentStep.reconcile) return agentStep.reconcile(first.answer, second.answer);
  const replies = { first: first?.reply.trim(), second: second?.reply.trim() };
  return ask({
    ...pass('reconcile'),
    prompt: async () => renderIn(context, 'templates/reconcile', { prompt: await asked(), ...replies }),
  });
}
