// `doctor --live`: one tiny real turn on each model of the config, since only that shows a wrong key or a retired model.
import { messageOf } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { oneLine, plural, truncate } from '../base/text.ts';
import { render } from '../documents/templates.ts';
import { resolveAgents } from '../engines/agent-resolver.ts';
import { runConfined } from '../engines/confined-turn.ts';
import {
  type Agent,
  type Engine,
  EngineError,
  modelRefOf,
  NO_USAGE,
  type Turn,
  type Usage,
} from '../engines/engine.ts';
import { createEngine } from '../engines/index.ts';
import { formatUsage } from '../runs/describe.ts';
import { isUnreported, type Spend, sumUsage } from '../runs/spend.ts';
import { startWatchdog } from '../runs/watchdog.ts';
import { listCommands, rolesOf } from '../workflows/commands.ts';

const MAX_REPLY_CHARS = 60;
/** A model's name is resolved only as part of an agent, and it does not matter which. */
const ANY_AGENT = 'executor';

export interface LiveOptions {
  signal: AbortSignal;
  say(line: string): void;
}

/** One model's turn. It has a reply or an error. */
export interface LiveTurn {
  model: string;
  reply?: string;
  error?: string;
  /** Null when the model reports no cost. */
  costUsd: number | null;
  tokens: number;
  durationMs: number;
}

/** Tries the models one after another, within the budget of one run. */
export async function tryModels(project: Project, { signal, say }: LiveOptions): Promise<LiveTurn[]> {
  const engine = createEngine(project);
  try {
    const agents = await configuredModels(project, engine);
    const names = [...agents.keys()].join(', ');
    say(`This spends money or quota: one tiny turn for each of ${plural(agents.size, 'model')} (${names}).`);
    const turns: LiveTurn[] = [];
    for (const [model, agent] of agents) {
      const spent = sumUsage(turns.map(spendOf));
      turns.push({ model, ...(await tryModel(project, engine, agent, spent, { signal, say })) });
      signal.throwIfAborted();
    }
    return turns;
  } finally {
    await engine.close();
  }
}

export function describeTurn(turn: LiveTurn): string {
  const seconds = `${(turn.durationMs / 1000).toFixed(1)} s`;
  if (turn.error !== undefined) return `${turn.model} failed after ${seconds}: ${turn.error}`;
  const reply = truncate(oneLine(turn.reply ?? ''), MAX_REPLY_CHARS);
  return `${turn.model} replied "${reply}" in ${seconds} (${formatUsage(spendOf(turn))})`;
}

function spendOf({ costUsd, tokens, reply }: LiveTurn): Spend {
  const usage = { costUsd: costUsd ?? 0, tokens };
  return { ...usage, unreported: isUnreported(usage, { reply }) };
}

/** By name: the models of every role and tier with their fallbacks, and the default of an engine that has none of them. */
async function configuredModels(project: Project, engine: Engine): Promise<Map<string, Agent>> {
  const { root, config } = project;
  const catalog = await engine.catalog();
  const agents = [
    ...listCommands(root).map(({ name }) => rolesOf(root, name)),
    ...Object.keys(config.agents).map((role) => ({ [role]: { agent: ANY_AGENT } })),
    ...Object.values(config.tiers)
      .flat()
      .map((model) => ({ tier: { agent: ANY_AGENT, choice: ANY_AGENT, model } })),
  ]
    .flatMap((roles) => Object.values(resolveAgents(roles, project, catalog)))
    .flatMap((agent) => [agent, ...(agent.fallbacks ?? [])]);
  const unused = Object.keys(config.engines).filter((name) => !agents.some(({ engine }) => engine === name));
  return new Map(
    [...agents, ...unused.map((engine) => ({ engine, model: undefined }))].map(({ engine, model }) => {
      const agent = { name: 'doctor', engine, model, native: false, instructions: '' };
      return [modelRefOf(agent) ?? `the default of ${config.engine.type}`, agent];
    }),
  );
}

async function tryModel(
  project: Project,
  engine: Engine,
  agent: Agent,
  spent: Spend,
  { signal, say }: LiveOptions,
): Promise<Omit<LiveTurn, 'model'>> {
  const { root, config } = project;
  const cutShort = new AbortController();
  const watchdog = startWatchdog(config.timeouts, (error) => cutShort.abort(error));
  const keepToBudget = ({ costUsd, tokens }: Usage) => {
    if (spent.costUsd + costUsd >= config.budgetUsd || spent.tokens + tokens >= config.maxTokens)
      cutShort.abort(new EngineError('failed', 'The budget is used up. Raise budgetUsd or maxTokens in the config.'));
  };
  const startedAt = performance.now();
  let usage = NO_USAGE;
  keepToBudget(usage);
  const turn: Turn = {
    step: 'doctor',
    title: 'doctor',
    prompt: render(root, 'templates/doctor', {}),
    // With a fallback at hand, an engine reports an outage instead of retrying for minutes.
    agent: { ...agent, fallbacks: [agent] },
    access: 'read',
    directory: root,
    signal: AbortSignal.any([signal, cutShort.signal]),
    askPermission: async () => 'reject',
    onActivity: watchdog.feed,
    onUsage(total, finishing) {
      usage = total;
      if (!finishing) keepToBudget(total);
    },
  };
  const ending = await runConfined(project, engine, turn, {
    unconfined: (warning) => warning && say(warning),
    warn: say,
  })
    .then((reply) => (reply.trim() ? { reply: reply.trim() } : { error: 'The reply was empty.' }))
    .catch((error) => ({ error: messageOf(cutShort.signal.reason ?? error) }))
    .finally(watchdog.stop);
  return {
    ...ending,
    costUsd: usage.costUsd || null,
    tokens: usage.tokens,
    durationMs: Math.round(performance.now() - startedAt),
  };
}
