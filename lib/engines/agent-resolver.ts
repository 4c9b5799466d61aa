import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { listed } from '../base/text.ts';
import { type AgentDefinition, agentDefinitions, tierModels } from './agent-definitions.ts';
import type { Agent, Catalog } from './engine.ts';
import { modelsMeant } from './model-names.ts';
import { engineSettings } from './programs.ts';

const MAX_LISTED = 30;

export interface Role {
  /** The agent that plays the role unless someone chooses otherwise. */
  agent: string;
  /** What the user typed: an agent, `provider/model`, `engine:model` or a word of a model's name. Commas add fallbacks. */
  choice?: string;
  /** Wins over the tier and the agent's own model, as a ticket's does. */
  model?: string;
}

type ModelRef = Pick<Agent, 'engine' | 'model'>;

export type Roles = Record<string, Role>;
export type AgentsByRole = Record<string, Agent>;

/** Decides who plays each role, and on which model. `currentModel` serves where nothing names one. */
export function resolveAgents(roles: Roles, project: Project, catalog: Catalog, currentModel?: string): AgentsByRole {
  const resolver = new AgentResolver(project, catalog, currentModel);
  const { agents } = project.config;
  // A member of a panel, such as security-reviewer, is a role of its own only where the config names its agent.
  const { reviewer } = roles;
  const panelMembers = Object.keys(agents).flatMap((name): [string, Role][] =>
    reviewer && name.endsWith('-reviewer') ? [[name, { agent: reviewer.agent }]] : [],
  );
  const resolveRole = (name: string, role: Role) =>
    resolver.resolveRole(role, role.choice?.split(',') ?? [agents[name] ?? role.agent].flat());
  return Object.fromEntries(
    [...panelMembers, ...Object.entries(roles)].map(([name, role]) => [name, resolveRole(name, role)]),
  );
}

/** The whole name of the model that a person means, as the config spells it. */
export function resolveModel(typed: string, project: Project, catalog: Catalog): string {
  return new AgentResolver(project, catalog, undefined).resolveModel(typed);
}

class AgentResolver {
  readonly #project: Project;
  readonly #catalog: Catalog;
  readonly #currentModel: string | undefined;
  readonly #definitions: AgentDefinition[];

  constructor(project: Project, catalog: Catalog, currentModel: string | undefined) {
    this.#project = project;
    this.#catalog = catalog;
    this.#currentModel = currentModel;
    this.#definitions = agentDefinitions(project.root, project.config, project.read);
  }

  resolveRole({ agent, model }: Role, choices: string[]): Agent {
    const [first, ...fallbacks] = choices.flatMap((choice) => {
      const name = choice.trim().replace(/^@/, '');
      return this.#agents(name, model) ?? this.#agents(agent, model ?? name) ?? [];
    });
    if (!first) throw this.#unknown(agent);
    return { ...first, fallbacks };
  }

  resolveModel(typed: string): string {
    const { engine, model } = this.#modelRef(typed, (own) => (this.#catalog.models ? this.#model(own) : own));
    return engine || !model ? typed : model;
  }

  /** The agent of that name, once for each model that it may run on. */
  #agents(name: string, model: string | undefined): Agent[] | undefined {
    const isNamed = (candidate: string) => candidate.toLowerCase() === name.toLowerCase();
    const native = this.#catalog.agents.find((agent) => isNamed(agent.name));
    const definition =
      this.#definitions.find((agent) => isNamed(agent.name)) ??
      this.#definitions.find(({ aliases }) => aliases.some(isNamed));
    const found = native ?? definition;
    if (!found) return undefined;
    const chosen = model === undefined ? undefined : [this.#modelRef(model, (own) => this.#model(own))];
    // The plugin gives our agents their tier's model, which is then no choice of the user's.
    const ofTier = definition ? tierModels(this.#project.config, definition.tier) : [];
    const own: ModelRef[] | undefined =
      native?.model && !ofTier.includes(native.model) ? [{ model: native.model }] : undefined;
    return (chosen ?? own ?? this.#tierModelRefs(definition)).map((modelRef) => ({
      ...modelRef,
      name: found.name,
      native: native !== undefined && modelRef.engine === undefined,
      instructions: definition?.body ?? '',
      twice: definition?.tier === 'very-high',
    }));
  }

  #tierModelRefs(definition: AgentDefinition | undefined): ModelRef[] {
    const models = definition && tierModels(this.#project.config, definition.tier);
    if (!definition || !models?.length)
      return [{ model: this.#catalog.ownModelNames ? undefined : this.#currentModel }];
    const source = ` (the config's tiers.${definition.tier})`;
    return models.map((model) =>
      this.#modelRef(model, (own) => (this.#catalog.models ? this.#model(own, source) : own)),
    );
  }

  /** `claude:sonnet` is a model of another engine, and `claude:` its default. `resolve` checks the project's own. */
  #modelRef(reference: string, resolve: (model: string) => string): ModelRef {
    const { config } = this.#project;
    const [, engine = '', model = ''] = /^([\w-]+):(.*)$/s.exec(reference) ?? [];
    const settings = engineSettings(config, engine);
    if (!settings) return { model: resolve(reference) };
    return settings === config.engine
      ? { model: model ? resolve(model) : undefined }
      : { engine, model: model || undefined };
  }

  #model(reference: string, source = ''): string {
    const [, name = '', variant = ''] = /^([^#]*)(.*)$/s.exec(reference) ?? [];
    const models = this.#models();
    if (models.includes(name)) return reference;
    if (/[/\\.]/.test(name) && (existsSync(resolve(this.#project.root, name)) || /\.[a-z]{1,4}$/.test(name))) {
      const advice = 'If autocomplete replaced the name, type it without @, or end the line with a space.';
      throw new UsageError('path-as-agent', `"${name}" is a file, not an agent or model. ${advice} ${this.#choices()}`);
    }
    if (name && this.#catalog.ownModelNames) return reference;
    if (!this.#catalog.models && /^[^/\s]+\/\S+$/.test(name)) return reference;

    const [match, ...others] = modelsMeant(name, models);
    if (!match) throw this.#unknown(name, source);
    if (others.length) {
      throw new UsageError(
        'ambiguous-agent',
        `"${name}"${source} could be ${listed([match, ...others], MAX_LISTED)}. Give the full name.`,
      );
    }
    return match + variant;
  }

  #models(): string[] {
    return this.#catalog.models ?? [...new Set(Object.values(this.#project.config.tiers).flat())];
  }

  #unknown(name: string, source = ''): UsageError {
    return new UsageError('unknown-agent', `No agent or model is called "${name}"${source}. ${this.#choices()}`);
  }

  #choices(): string {
    const agents = new Set([...this.#definitions, ...this.#catalog.agents].map(({ name }) => name));
    return `Agents: ${listed([...agents].sort(), MAX_LISTED)}. Models: ${listed(this.#models(), MAX_LISTED) || 'any provider/model'}.`;
  }
}
