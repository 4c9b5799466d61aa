import { LemnosError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { Documents } from '../documents/documents.ts';
import type { TemplateName } from '../documents/templates.ts';
import type { AgentsByRole } from '../engines/agent-resolver.ts';
import type { AgentStep } from './agent-step.ts';
import { askUntilValid } from './ask.ts';
import type { Round } from './events.ts';
import { Key } from './key.ts';
import { askOnce, type Question } from './questions.ts';
import type { RunState, TurnRecord } from './state.ts';
import type { StepApi } from './step-api.ts';
import { agentStepOf, type StepOptions } from './step-options.ts';
import { renderIn, trustedReader } from './tampering.ts';
import type { RunContext } from './turn.ts';
import { askTwice } from './twice.ts';

type StepName = Pick<AgentStep<unknown>, 'step' | 'round' | 'variant'>;

/**
 * The durable steps that workflows are made of. A workflow is resumed by running it again from the top: each step
 * that the journal already holds returns at once with its recorded result. What `StepApi` lacks is not public.
 */
export class Run implements StepApi {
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

  get state(): RunState {
    return this.context.journal.state;
  }

  get isPart(): boolean {
    return this.#scope !== '';
  }

  /** The same run, for a part whose step names may repeat those of other parts. */
  within(name: string, agentsByRole = this.agentsByRole): Run {
    return new Run(this.context, agentsByRole, `${this.#scope}${name}/`);
  }

  /** A value that is also read outside its step has a `Key` for its name. `label` shows while the work is slow. */
  async once<Value>(
    name: string | Key<Value>,
    work: (signal: AbortSignal) => Value | Promise<Value>,
    label?: string,
  ): Promise<Value> {
    const key = typeof name === 'string' ? new Key<Value>(name) : name;
    if (!key.isIn(this.state, this.#scope)) {
      this.signal.throwIfAborted();
      if (label) this.showPhase(label);
      this.record(key, await work(this.signal));
    }
    return this.recall(key) as Value;
  }

  /** Records a value in place of any earlier one. */
  record<Value>(key: Key<Value>, value: Value): void {
    this.context.journal.append(key.event(value, this.#scope));
  }

  recall<Value>(key: Key<Value>): Value | undefined {
    return key.in(this.state, this.#scope);
  }

  /** An agent's parsed answer, which must be plain JSON. Once it is recorded, no setting or reader can change it. */
  async ask<Answer = string>(name: string, options: StepOptions<Answer>): Promise<Answer> {
    const agentStep = agentStepOf(this.context, name, options);
    const key = this.#keyOf(agentStep);
    if (!this.state.answers.has(key))
      this.context.journal.append({ type: 'answer', key, answer: await this.#getAnswer(agentStep) });
    return this.state.answers.get(key) as Answer;
  }

  async askPerson(name: string, question: string, options?: string[]): Promise<string> {
    const [answer = ''] = (await this.askQuestions(name, [{ id: 'Q1', text: question, options }])) ?? [];
    return answer;
  }

  /**
   * A person's answers, one for each question. Without them, the run stops until `lemnos answer` gives them. Optional
   * questions never stop it: a skipped one has a blank answer, and the result is undefined when none was answered.
   */
  askQuestions(
    name: string,
    questions: Question[],
    options: { optional?: boolean } = {},
  ): Promise<string[] | undefined> {
    return askOnce(this.context, `${this.#scope}${name}/`, questions, options.optional ?? false);
  }

  /** The turns that a step has begun, in all its variants. */
  turnsOf(name: StepName): TurnRecord[] {
    const key = this.#keyOf(name);
    return this.state.turns.filter((turn) => turn.step === name.step && `${turn.key}-`.startsWith(`${key}-`));
  }

  recordRound(round: Round): void {
    if (!this.recallRound(round.gate, round.round))
      this.context.journal.append({ type: 'round', key: `${this.#scope}${round.gate}-${round.round}`, round });
  }

  recallRound(gate: string, round: number): Round | undefined {
    return this.state.rounds.get(`${this.#scope}${gate}-${round}`);
  }

  /** Fills a template as the user last left it, whatever an agent of this run has done to it. */
  render(name: TemplateName, data: object, requiredParts?: string[]): string {
    return renderIn(this.context, name, data, requiredParts);
  }

  /** The project's documents as the user last left them, whatever an agent of this run has done to them. */
  documents(): Documents {
    return new Documents(this.project.root, trustedReader(this.project.root, this.state));
  }

  /** Adds something that the user should read in the summary. */
  note(text: string): void {
    if (!this.state.notes.includes(text)) this.context.journal.append({ type: 'note', text });
  }

  showPhase(label: string): void {
    this.context.journal.append({ type: 'working', label });
  }

  #keyOf({ step, round, variant }: StepName): string {
    return this.#scope + [step, round, variant].filter((part) => part !== undefined).join('-');
  }

  #getAnswer<Answer>(agentStep: AgentStep<Answer>): Promise<Answer> {
    const { role } = agentStep;
    const agent = this.agentsByRole[role];
    if (!agent)
      throw new LemnosError('no-agent', `No agent plays the ${role}. Name one in the command's front matter.`);
    const ask = <Part>(step: AgentStep<Part>) => askUntilValid(this.context, this.#keyOf(step), agent, step);

    // A step that has begun keeps its number of passes, even if the agent's tier has been changed since.
    const [begun] = this.turnsOf(agentStep);
    const inTwoPasses = begun ? begun.key !== this.#keyOf(agentStep) : agent.twice;
    return inTwoPasses ? askTwice(this.context, agentStep, ask) : ask(agentStep);
  }
}
