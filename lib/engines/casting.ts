import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { type AgentDefinition, agentDefinitions } from './agent-definitions.ts';
import type { Agent, Catalog } from './engine.ts';

const MAX_LISTED = 30;

export interface Role {
  /** The agent that plays the role unless someone chooses otherwise. */
  agent: string;
  /** What the user typed: an agent, `provider/model`, or a word from one model's name. */
  choice?: string;
  /** Wins over the tier and the agent's own model, as a ticket's does. */
  model?: string;
}

export type Roles = Record<string, Role>;
export type Crew = Record<string, Agent>;

/** Decides who plays each role, and on which model. `currentModel` serves where nothing names one. */
export function castCrew(roles: Roles, project: Project, catalog: Catalog, currentModel?: string): Crew {
  const casting = new Casting(project, catalog, currentModel);
  const cast = (name: string, role: Role) =>
    casting.cast({ ...role, choice: role.choice ?? project.config.agents[name] });
  return Object.fromEntries(Object.entries(roles).map(([name, role]) => [name, cast(name, role)]));
}

class Casting {
  readonly #project: Project;
  readonly #catalog: Catalog;
  readonly #currentModel: string | undefined;
  readonly #definitions: AgentDefinition[];

  constructor(project: Project, catalog: Catalog, currentModel: string | undefined) {
    this.#project = project;
    this.#catalog = catalog;
    this.#currentModel = currentModel;
    this.#definitions = agentDefinitions(project.root);
  }

  cast({ agent, choice = agent, model }: Role): Agent {
    const name = choice.replace(/^@/, '');
    const chosen = this.#agent(name, model) ?? this.#agent(agent, model ?? name);
    if (!chosen) throw this.#unknown(agent);
    return chosen;
  }

  #agent(name: string, model: string | undefined): Agent | undefined {
    const isNamed = (candidate: string) => candidate.toLowerCase() === name.toLowerCase();
    const native = this.#catalog.agents.find((agent) => isNamed(agent.name));
    const definition =
      this.#definitions.find((agent) => isNamed(agent.name)) ??
      this.#definitions.find(({ aliases }) => aliases.some(isNamed));
    const found = native ?? definition;
    if (!found) return undefined;
    return {
      name: found.name,
      model: model ? this.#model(model) : (native?.model ?? this.#tierModel(definition) ?? this.#currentModel),
      native: native !== undefined,
      instructions: definition?.body ?? '',
    };
  }

  #tierModel(definition: AgentDefinition | undefined): string | undefined {
    const model = definition && this.#project.config.tiers[definition.tier];
    if (!model || !this.#catalog.models) return model;
    return this.#model(model, ` (the config's tiers.${definition.tier})`);
  }

  #model(reference: string, source = ''): string {
    const [, name = '', variant = ''] = /^([^#]*)(.*)$/s.exec(reference) ?? [];
    const models = this.#models();
    if (models.includes(name)) return reference;
    if (/[/\\.]/.test(name) && (existsSync(resolve(this.#project.root, name)) || /\.[a-z]{1,4}$/.test(name))) {
      const advice = 'If autocomplete replaced the name, type it without @, or end the line with a space.';
      throw new UsageError('path-as-agent', `"${name}" is a file, not an agent or model. ${advice} ${this.#choices()}`);
    }
    if (!this.#catalog.models && /^[^/\s]+\/\S+$/.test(name)) return reference;

    const word = name.toLowerCase();
    const exact = models.filter((model) => model.toLowerCase().endsWith(`/${word}`));
    const [match, ...others] = exact.length
      ? exact
      : models.filter((model) => word && model.toLowerCase().includes(word));
    if (!match) throw this.#unknown(name, source);
    if (others.length) {
      throw new UsageError(
        'ambiguous-agent',
        `"${name}"${source} could be ${listed([match, ...others])}. Give the full name.`,
      );
    }
    return match + variant;
  }

  #models(): string[] {
    return this.#catalog.models ?? [...new Set(Object.values(this.#project.config.tiers))];
  }

  #unknown(name: string, source = ''): UsageError {
    return new UsageError('unknown-agent', `No agent or model is called "${name}"${source}. ${this.#choices()}`);
  }

  #choices(): string {
    const agents = new Set([...this.#definitions, ...this.#catalog.agents].map(({ name }) => name));
    return `Agents: ${listed([...agents].sort())}. Models: ${listed(this.#models()) || 'any provider/model'}.`;
  }
}

function listed(names: string[]): string {
  return names.slice(0, MAX_LISTED).join(', ') + (names.length > MAX_LISTED ? ', …' : '');
}
