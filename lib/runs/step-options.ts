import * as z from 'zod';
import type { Access } from '../engines/engine.ts';
import type { AgentStep } from './agent-step.ts';
import { jsonReply } from './json-reply.ts';
import type { AskOptions } from './step-api.ts';
import { renderIn } from './tampering.ts';
import type { RunContext } from './turn.ts';

/** The schema of a reply's JSON, or a function that reads any other reply and may throw `InvalidReply`. */
export type Reply<Answer> = z.ZodType<Answer> | ((reply: string) => Answer);

/** The public options of `ask`, and those that are not public yet. */
export interface StepOptions<Answer>
  extends Omit<AskOptions, 'prompt'>,
    Omit<AgentStep<Answer>, keyof AskOptions | 'step' | 'read'> {
  /** Plain text has the reply's schema added to it. A function fills a template, which describes the reply itself. */
  prompt: string | AgentStep<Answer>['prompt'];
  reply?: Reply<Answer>;
}

/** The role of a step that names none. */
export function defaultRole(access: Access): string {
  return { read: 'architect', research: 'researcher', write: 'coder' }[access];
}

export function agentStepOf<Answer>(
  context: RunContext,
  step: string,
  options: StepOptions<Answer>,
): AgentStep<Answer> {
  const {
    prompt,
    reply = (text) => text.trim() as Answer,
    access = 'read',
    role = defaultRole(access),
    ...rest
  } = options;
  const withSchema = (text: string) => {
    if (typeof reply === 'function') return text;
    const schema = JSON.stringify(z.toJSONSchema(reply, { io: 'input', unrepresentable: 'any' }));
    return renderIn(context, 'templates/reply-schema', { prompt: text, schema });
  };
  return {
    ...rest,
    step,
    role,
    access,
    prompt: typeof prompt === 'function' ? prompt : () => withSchema(prompt),
    read: typeof reply === 'function' ? reply : jsonReply(reply),
  };
}
