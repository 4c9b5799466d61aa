import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { hasCode, UsageError } from '../../base/errors.ts';
import { oneLine, truncate } from '../../base/text.ts';
import { render } from '../../documents/templates.ts';
import { delegateWorkflow } from '../../workflows/delegate.ts';
import { startInBackground } from '../background.ts';
import type { Context } from '../operation.ts';
import { startRun } from '../workflow/running.ts';
import type { DelegationInput } from './input.ts';

export const FALLBACK_AGENT = 'build';

/** Starts the task, and returns the id of its run: at once where the host cannot wait, and otherwise when it ends. */
export async function startDelegation(request: DelegationInput, context: Context): Promise<string> {
  const { project, directory } = context;
  const { action, agent, model, variant, session_id } = request;
  const prompt = request.prompt?.trim();
  const files = request.files.map((file) => resolve(directory, file));
  const missing = files.find((file) => !existsSync(file));
  if (!prompt) throw refusal(`The action "${action}" needs a prompt.`);
  if (action === 'session' && !session_id)
    throw refusal('The action "session" needs the session_id of an earlier run.');
  if (variant && !model) throw refusal('A variant belongs to a model. Give the model too.');
  if (missing) throw refusal(`${missing} does not exist. Correct files.`);
  if (context.detach) return startInBackground('opencode', { ...request, directory }, context);

  const start = async (name: string, note?: string) => {
    const input = {
      prompt: render(project.root, 'templates/delegate', { prompt, files }),
      directory,
      sessionId: session_id,
      timeoutSeconds: request.timeout,
      note,
    };
    const roles = { agent: { agent: name, model: variant ? `${model}#${variant}` : model } };
    return (await startRun(delegateWorkflow, { subject: truncate(oneLine(prompt), 60), input, roles }, context)).runId;
  };
  const [usual = FALLBACK_AGENT] = [project.config.agents.delegate ?? []].flat();
  return start(agent ?? usual).catch((error) => {
    if (agent || usual === FALLBACK_AGENT || !hasCode(error, 'unknown-agent')) throw error;
    return start(FALLBACK_AGENT, `opencode has no agent "${usual}", the default, so ${FALLBACK_AGENT} did the work.`);
  });
}

function refusal(message: string): UsageError {
  return new UsageError('bad-arguments', message);
}
