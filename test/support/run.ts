import { onTestFinished } from 'vitest';
import { Config } from '../../lib/base/config-schema.ts';
import { LocalBudget } from '../../lib/runs/budget.ts';
import { Journal } from '../../lib/runs/journal.ts';
import { Run } from '../../lib/runs/run.ts';
import type { Sandbox } from './sandbox.ts';

/** An agent on the first of `models`, with the others as its fallbacks. */
export function agentOn(...models: string[]) {
  const [first, ...fallbacks] = models.map((model) => ({ name: 'agent', model, native: false, instructions: '' }));
  return { ...first, fallbacks };
}

/** A run in this process on `engine`, begun or resumed. */
export async function openRun(box: Sandbox, engine, agentsByRole, settings = {}, { id = 'run', ...context } = {}) {
  const config = Config.parse(settings);
  const journal = await Journal.open(box.root, id, { workflow: 'test', subject: '', input: {}, roles: {} });
  const close = journal.close.bind(journal);
  let closed = false;
  journal.close = () => {
    if (!closed) close();
    closed = true;
  };
  onTestFinished(journal.close);
  const project = { root: box.root, config };
  const { signal } = new AbortController();
  return new Run({ project, journal, engine, budget: new LocalBudget(config), signal, ...context }, agentsByRole);
}
