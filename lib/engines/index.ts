import type { EngineConfig } from '../base/config-schema.ts';
import type { Project } from '../base/project.ts';
import { acpEngine } from './acp/engine.ts';
import { type AgentsByRole, type Roles, resolveAgents } from './agent-resolver.ts';
import { claudeEngine } from './claude.ts';
import { codexEngine } from './codex.ts';
import { commandEngine } from './command.ts';
import { type Catalog, type Engine, EngineError } from './engine.ts';
import { opencodeEngine } from './opencode/engine.ts';
import { privateServer } from './opencode/server.ts';
import { Pauses } from './pauses.ts';
import { engineSettings } from './programs.ts';

/**
 * All of the project's engines as one, which gives each turn to its agent's engine. None starts until it is first used.
 * `opencode` is the engine of an opencode that is running already, which then takes the private server's place.
 */
export function createEngine({ root, config }: Project, opencode?: Engine): Engine {
  const started = new Map<string | undefined, Engine>();
  const catalogs = new Map<string | undefined, Catalog>();
  const engineCalled = (name: string | undefined): Engine => {
    const settings = name === undefined ? config.engine : engineSettings(config, name);
    if (!settings)
      throw new EngineError('set-up', `There is no engine "${name}". Add it under "engines" in the config.`);
    const engine =
      started.get(name) ?? (settings.type === 'opencode' && opencode ? opencode : build(settings, { root, config }));
    started.set(name, engine);
    return engine;
  };
  return {
    async catalog(name) {
      const catalog = catalogs.get(name) ?? (await engineCalled(name).catalog());
      catalogs.set(name, catalog);
      return catalog;
    },
    run: async (turn) => engineCalled(turn.agent.engine).run(turn),
    pauses: new Pauses(),
    async release(directory) {
      await Promise.all([...started.values()].map((engine) => engine.release?.(directory)));
    },
    async close() {
      await Promise.all([...started.values()].map((engine) => engine.close()));
    },
  };
}

/** Chooses each role's agent and tries every engine that those use, so that a missing reviewer shows before the coder is paid. */
export async function prepareAgents(
  roles: Roles,
  project: Project,
  engine: Engine,
  currentModel?: string,
): Promise<AgentsByRole> {
  const agentsByRole = resolveAgents(roles, project, await engine.catalog(), currentModel);
  const agents = Object.values(agentsByRole).flatMap((agent) => [agent, ...(agent.fallbacks ?? [])]);
  await Promise.all([...new Set(agents.flatMap((agent) => agent.engine ?? []))].map((name) => engine.catalog(name)));
  return agentsByRole;
}

function build(settings: EngineConfig, { root, config }: Project): Engine {
  switch (settings.type) {
    case 'acp':
      return acpEngine(settings.command, root, settings.prices ?? {});
    case 'command':
      return commandEngine(settings.command);
    case 'claude':
      return claudeEngine(settings.command ?? ['claude'], root);
    case 'codex':
      return codexEngine(settings.command ?? ['codex'], root, settings.prices ?? {});
    case 'opencode':
      return opencodeEngine(privateServer(settings.command ?? ['opencode'], root, config.sandbox.mode !== 'off'), root);
  }
}
