import { LemnosError } from '../base/errors.ts';
import { asSentence, plural } from '../base/text.ts';
import type { Agent } from '../engines/engine.ts';
import { type AgentStep, InvalidReply } from './agent-step.ts';
import { takeTurnWithFallback } from './fallback.ts';
import type { TurnRecord } from './state.ts';
import { renderIn } from './tampering.ts';
import type { RunContext } from './turn.ts';

/**
 * Asks an agent until its reply can be read, at most `maxAttempts` times in the life of the run. A reply that the
 * journal holds under `key` is read instead of being paid for again.
 */
export async function askUntilValid<Answer>(
  context: RunContext,
  key: string,
  agent: Agent,
  agentStep: AgentStep<Answer>,
): Promise<Answer> {
  const { journal, project } = context;
  let problem: string | undefined;
  let restate = false;
  for (let attempt = 1; ; attempt++) {
    const finished = journal.state.turns.find(
      (turn) => turn.key === key && turn.attempt === attempt && (turn.reply ?? turn.error) !== undefined,
    );
    if (!finished && attempt > project.config.maxAttempts) throw attemptsUsed(agentStep.step, attempt - 1, problem);
    const turn: TurnRecord = finished ?? (await newTurn(context, { key, agent, attempt }, agentStep, problem, restate));
    problem = turn.error ?? turn.problem;
    // A conversation gets one chance to restate its reply. The attempt after that starts afresh.
    restate = turn.reply !== undefined && !restate;
    if (problem !== undefined) continue;
    try {
      return agentStep.read(turn.reply ?? '');
    } catch (error) {
      if (!(error instanceof InvalidReply)) throw error;
      problem = error.message;
      journal.append({ type: 'reply-rejected', turn: turn.turn, problem });
    }
  }
}

async function newTurn(
  context: RunContext,
  position: { key: string; agent: Agent; attempt: number },
  agentStep: AgentStep<unknown>,
  problem: string | undefined,
  restate: boolean,
): Promise<TurnRecord> {
  const { step, round, variant, conversation } = agentStep;
  const access = agentStep.access === 'research' && !context.project.config.web ? 'read' : agentStep.access;
  const asked = await agentStep.prompt();
  const prompt =
    problem === undefined ? asked : renderIn(context, 'templates/retry', { prompt: asked.trimEnd(), problem });
  const followUp = restate
    ? renderIn(context, 'templates/restate', { problem })
    : problem === undefined
      ? await agentStep.followUp?.()
      : undefined;
  const label = [step, round && `round ${round}`, variant].filter(Boolean).join(', ');

  const afterTurn = await agentStep.guard?.();
  try {
    return await takeTurnWithFallback(context, { ...position, step, label, access, prompt, conversation, followUp });
  } finally {
    await afterTurn?.();
  }
}

function attemptsUsed(step: string, attempts: number, problem = ''): LemnosError {
  return new LemnosError(
    'attempts-used',
    `The ${step} step failed after ${plural(attempts, 'attempt')}. The last: ${asSentence(problem)} Name another agent or model, or raise maxAttempts in the config and resume.`,
  );
}
