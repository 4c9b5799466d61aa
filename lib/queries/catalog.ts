import { TIERS } from '../base/config-schema.ts';
import { messageOf } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { agentDefinitions, tierModels } from '../engines/agent-definitions.ts';
import { createEngine } from '../engines/index.ts';

export async function engineCatalog(project: Project) {
  const engine = createEngine(project);
  const found = await engine
    .catalog()
    .catch((error) => ({ agents: [], models: undefined, problem: messageOf(error) }))
    .finally(() => engine.close());
  return {
    engine: project.config.engine.type,
    problem: 'problem' in found ? found.problem : null,
    models: found.models ?? null,
    engineAgents: found.agents,
    agents: agentDefinitions(project.root).map(({ name, description, tier }) => ({ name, description, tier })),
    tiers: TIERS.map((tier) => ({ tier, model: tierModels(project.config, tier).join(', ') || null })),
  };
}
