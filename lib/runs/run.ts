import { LemnosError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { plural } from '../base/text.ts';
import { render } from '../documents/templates.ts';
import type { Crew } from '../engines/agent-resolver.ts';
import { InvalidReply, type Question } from './agent-step.ts';
import type { Round } from './events.ts';
import { takeTurnWithFallback } from './fallback.ts';
import type { TurnRecord } from './state.ts';
import type { Workbench } from './turn.ts';
import { askTwice } from './twice.ts';

/**
 * The durable steps that workflows are made of. A workflow is resumed by running it again from the top: each step
 * that the journal already holds returns at once with its recorded result.
 */
export class Run {
  readonly bench: Workbench;
  readonly crew: Crew;
  readonly #scope: string;

  constructor(bench: Workbench, crew: Crew, scope = '') {
    this.bench = bench;
    this.crew = crew;
    this.#scope = scope;
  }

  get project(): Project {
    return this.bench.project;
  }

  get signal(): AbortSignal {
    return this.bench.signal;
  }

  /** The same run, for a part whose step names may repeat those of other parts. */
  within(name: string, crew = this.crew): Run {
    return new Run(this.bench, crew, `${this.#scope}${name}/`);
  }

  /** Does `work` once in the life of the run. Its result must be plain JSON. `label` shows while it is slow. */
  async once<Value>(name: string, work: () => Value | Promise<Value>, label?: string): Promise<Value> {
    const { journal } = this.bench;
    const key = this.#scope + name;
    if (!journal.state.values.has(key)) {
      this.signal.throwIfAborted();
      if (label) journal.append({ type: 'working', label });
      journal.append({ type: 'value', key, value: await work() });
    }
    return journal.state.values.get(key) as Value;
  }

  /** Asks an agent until its reply can be read, at most `maxAttempts` times in the life of the run. */
  ask<Answer>(question: Question<Answer>): Promise<Answer> {
    if (!this.crew[question.role]?.twice) return this.#askOnce(question);
    return askTwice(this.project.root, question, (pass) => this.#askOnce(pass));
  }

  async #askOnce<Answer>(question: Question<Answer>): Promise<Answer> {
    const { maxAttempts } = this.project.config;
    let problem: string | undefined;
    for (let attempt = 1; attempt <= maxAttempts; attempt++) {
      const turn = this.#finishedTurn(question, attempt) ?? (await this.#newTurn(question, attempt, problem));
      problem = turn.error ?? turn.problem;
      if (problem !== undefined) continue;
      try {
        return question.read(turn.reply ?? '');
      } catch (error) {
        if (!(error instanceof InvalidReply)) throw error;
        problem = error.message;
        this.bench.journal.append({ type: 'reply-rejected', turn: turn.turn, problem });
      }
    }
    throw new LemnosError(
      'attempts-used',
      `The ${question.step} step failed after ${plural(maxAttempts, 'attempt')}. The last: ${problem?.replace(/\.?$/, '.')} Name another agent or model, or raise maxAttempts in the config and resume.`,
    );
  }

  recordRound(round: Round): void {
    const key = `${this.#scope}${round.gate}-${round.round}`;
    if (!this.bench.journal.state.rounds.has(key)) this.bench.journal.append({ type: 'round', key, round });
  }

  /** Something that the user should read in the summary. */
  note(text: string): void {
    if (!this.bench.journal.state.notes.includes(text)) this.bench.journal.append({ type: 'note', text });
  }

  #key({ step, round, variant }: Question<unknown>): string {
    return this.#scope + [step, round, variant].filter((part) => part !== undefined).join('-');
  }

  #finishedTurn(question: Question<unknown>, attempt: number): TurnRecord | undefined {
    const key = this.#key(question);
    return this.bench.journal.state.turns.find(
      (turn) => turn.key === key && turn.attempt === attempt && (turn.reply ?? turn.error) !== undefined,
    );
  }

  async #newTurn(question: Question<unknown>, attempt: number, problem: string | undefined): Promise<TurnRecord> {
    const { step, round, variant, role } = question;
    const { root, config } = this.project;
    const agent = this.crew[role];
    if (!agent)
      throw new LemnosError('no-agent', `No agent plays the ${role}. Name one in the command's front matter.`);
    const access = question.access === 'research' && !config.web ? 'read' : question.access;
    const asked = await question.prompt();
    const prompt =
      problem === undefined ? asked : render(root, 'templates/retry', { prompt: asked.trimEnd(), problem });
    const label = [step, round && `round ${round}`, variant].filter(Boolean).join(', ');

    const lookAgain = await question.guard?.();
    try {
      return await takeTurnWithFallback(this.bench, {
        key: this.#key(question),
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
