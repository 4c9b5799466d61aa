import { LemnosError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { plural } from '../base/text.ts';
import { render } from '../documents/templates.ts';
import type { AgentsByRole } from '../engines/agent-resolver.ts';
import { type AgentStep, InvalidReply } from './agent-step.ts';
import type { Round } from './events.ts';
import { takeTurnWithFallback } from './fallback.ts';
import type { TurnRecord } from './state.ts';
import type { RunContext } from './turn.ts';
import { askTwice } from './twice.ts';

/**
 * The durable steps that workflows are made of. A workflow is resumed by running it again from the top: each step
 * that the journal already holds returns at once with its recorded result.
 */
export class Run {
  readonly context: RunContext;
  readonly agentsByRole: AgentsByRole;
  readonly #scope: string;

  constructor(context: RunContext, agentsByRole: AgentsByRole, scope = '') {
    this.context = context;
    this.agentsByRole = agentsByRole;
    this.#scope = scope;
  }

  get project(): Project {
    return this.context.project;
  }

  get signal(): AbortSignal {
    return this.context.signal;
  }

  /** The same run, for a part whose step names may repeat those of other parts. */
  within(name: string, agentsByRole = this.agentsByRole): Run {
    return new Run(this.context, agentsByRole, `${this.#scope}${name}/`);
  }

  /** Does `work` once in the life of the run. Its result must be plain JSON. `label` shows while it is slow. */
  async once<Value>(name: string, work: () => Value | Promise<Value>, label?: string): Promise<Value> {
    const { journal } = this.context;
    const key = this.#scope + name;
    if (!journal.state.values.has(key)) {
      this.signal.throwIfAborted();
      if (label) journal.append({ type: 'working', label });
      journal.append({ type: 'value', key, value: await work() });
    }
    return journal.state.values.get(key) as Value;
  }

  /** Asks an agent until its reply can be read, at most `maxAttempts` times in the life of the run. */
  ask<Answer>(agentStep: AgentStep<Answer>): Promise<Answer> {
    if (!this.agentsByRole[agentStep.role]?.twice) return this.#askOnce(agentStep);
    return askTwice(this.project.root, agentStep, (pass) => this.#askOnce(pass));
  }

  async #askOnce<Answer>(agentStep: AgentStep<Answer>): Promise<Answer> {
    const { maxAttempts } = this.project.config;
    let problem: string | undefined;
    for (let attempt = 1; attempt <= maxAttempts; attempt++) {
      const turn = this.#finishedTurn(agentStep, attempt) ?? (await this.#newTurn(agentStep, attempt, problem));
      problem = turn.error ?? turn.problem;
      if (problem !== undefined) continue;
      try {
        return agentStep.read(turn.reply ?? '');
      } catch (error) {
        if (!(error instanceof InvalidReply)) throw error;
        problem = error.message;
        this.context.journal.append({ type: 'reply-rejected', turn: turn.turn, problem });
      }
    }
    throw new LemnosError(
      'attempts-used',
      `The ${agentStep.step} step failed after ${plural(maxAttempts, 'attempt')}. The last: ${problem?.replace(/\.?$/, '.')} Name another agent or model, or raise maxAttempts in the config and resume.`,
    );
  }

  recordRound(round: Round): void {
    const key = `${this.#scope}${round.gate}-${round.round}`;
    if (!this.context.journal.state.rounds.has(key)) this.context.journal.append({ type: 'round', key, round });
  }

  /** Something that the user should read in the summary. */
  note(text: string): void {
    if (!this.context.journal.state.notes.includes(text)) this.context.journal.append({ type: 'note', text });
  }

  #key({ step, round, variant }: AgentStep<unknown>): string {
    return this.#scope + [step, round, variant].filter((part) => part !== undefined).join('-');
  }

  #finishedTurn(agentStep: AgentStep<unknown>, attempt: number): TurnRecord | undefined {
    const key = this.#key(agentStep);
    return this.context.journal.state.turns.find(
      (turn) => turn.key === key && turn.attempt === attempt && (turn.reply ?? turn.error) !== undefined,
    );
  }

  async #newTurn(agentStep: AgentStep<unknown>, attempt: number, problem: string | undefined): Promise<TurnRecord> {
    const { step, round, variant, role } = agentStep;
    const { root, config } = this.project;
    const agent = this.agentsByRole[role];
    if (!agent)
      throw new LemnosError('no-agent', `No agent plays the ${role}. Name one in the command's front matter.`);
    const access = agentStep.access === 'research' && !config.web ? 'read' : agentStep.access;
    const asked = await agentStep.prompt();
    const prompt =
      problem === undefined ? asked : render(root, 'templates/retry', { prompt: asked.trimEnd(), problem });
    const label = [step, round && `round ${round}`, variant].filter(Boolean).join(', ');

    const lookAgain = await agentStep.guard?.();
    try {
      return await takeTurnWithFallback(this.context, {
        key: this.#key(agentStep),
        step,
        label,
        attempt,
        agent,
        access,
        prompt,
      });
    } finally {
      const note = await lookAgain?.();
      if (note) this.note(note);
    }
  }
}
