import * as z from 'zod';
import { loadConfig, parseSettings, projectConfigPath } from '../../base/config.ts';
import { type Config, TIERS } from '../../base/config-schema.ts';
import { messageOf } from '../../base/errors.ts';
import { cleanText, portablePath, readRaw, writeAtomic } from '../../base/files.ts';
import { withLock } from '../../base/lock.ts';
import { findRoot } from '../../base/project.ts';
import { agentDefinitions, tierModels } from '../../engines/agent-definitions.ts';
import { createEngine } from '../../engines/index.ts';
import { projectLock } from '../../runs/journal.ts';
import { requireCurrent, revision, revisionOf, uiOperation } from './define.ts';

// These two never open the project, so that a config that does not load can be mended.

export const settings = uiOperation('settings', {
  description: "The text of the project's config, and the settings in force.",
  input: z.object({}),
  handler(_, { directory }) {
    const root = findRoot(directory);
    const { name, raw } = configFile(root);
    let config: Config | null = null;
    let problem: string | null = null;
    try {
      config = loadConfig(root);
    } catch (error) {
      problem = messageOf(error);
    }
    return { path: name, text: cleanText(raw), revision: revisionOf(raw), config, problem };
  },
});

export const saveSettings = uiOperation('save_settings', {
  description: "Replace the text of the project's config, if it is valid and nobody else has changed it.",
  input: z.object({ text: z.string(), revision, dry_run: z.boolean().optional().describe('only validate it') }),
  terminalOnly: true,
  async handler({ text, revision: seen, dry_run }, { directory }) {
    const root = findRoot(directory);
    parseSettings(text, configFile(root).name);
    if (dry_run) return { saved: false };
    await withLock(projectLock(root, 'config'), async () => {
      const { path, name, raw } = configFile(root);
      requireCurrent(name, seen, revisionOf(raw));
      await writeAtomic(path, raw.includes('\r\n') ? text.replace(/\r?\n/g, '\r\n') : text);
    });
    return { saved: true };
  },
});

export const catalog = uiOperation('catalog', {
  description: 'The agents and models that the engine offers, and the model of each tier.',
  input: z.object({}),
  async handler(_, { project }) {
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
  },
});

function configFile(root: string) {
  const path = projectConfigPath(root);
  return { path, name: portablePath(root, path), raw: readRaw(path) ?? '' };
}
