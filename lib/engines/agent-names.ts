// Tells the names of agents and models from the first words of a sentence. `resolveAgents` then decides who is meant.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Project } from '../base/project.ts';
import { agentDefinitions } from './agent-definitions.ts';
import type { Catalog } from './engine.ts';
import { modelsMeant } from './model-names.ts';
import { engineSettings } from './programs.ts';

/** These count as names even where no such model is connected, so that naming one is refused and not ignored. */
const MODEL_FAMILIES =
  'claude codex deepseek devstral gemini glm gpt grok haiku kimi llama minimax mistral opus qwen sonnet'.split(' ');

/** Names of agents that may just as well begin a sentence, as in "build it without a cache". */
const ORDINARY_WORDS =
  'architect build coder explore general orchestrator plan planner research review reviewer tester'.split(' ');

/** `provider/model`, which an engine that lists no models takes on trust. */
const FULL_NAME = /^[\w-]+\/\S+$/;

export class AgentNames {
  readonly #project: Project;
  readonly #own: string[];
  readonly #agents: string[];
  readonly #models: string[];

  /** Without a catalog, only the project's own agents and the models of its tiers are known. */
  constructor(project: Project, catalog?: Catalog) {
    const { root, config } = project;
    const lower = (names: string[]) => names.map((name) => name.toLowerCase());
    this.#project = project;
    this.#own = lower(agentDefinitions(root, config).flatMap(({ name, aliases }) => [name, ...aliases]));
    this.#agents = [...this.#own, ...lower(catalog?.agents.map(({ name }) => name) ?? [])];
    this.#models = lower(catalog?.models ?? Object.values(config.tiers).flat());
  }

  /** Whether the word can only be meant as a name, rightly or wrongly spelled. */
  isMeantAsName(word: string): boolean {
    const name = firstChoice(word);
    if (/\s/.test(word)) return this.#agents.includes(name.replace(/^@/, ''));
    if (name.startsWith('@')) return !/\.[a-z]{1,4}$/.test(name);
    if (this.#agents.includes(name)) return !ORDINARY_WORDS.includes(name);
    return this.#isModel(name) || [...this.#agents, ...MODEL_FAMILIES].some((known) => isMistyped(name, known));
  }

  /** Whether the word is the name of one of the project's agents, rightly or wrongly spelled. */
  isOwnAgent(word: string): boolean {
    const name = firstChoice(word);
    return this.#own.some((known) => known === name || isMistyped(name, known));
  }

  /** Whether the word would be accepted as a name, as any part of a model's name is. */
  couldResolve(word: string): boolean {
    const name = firstChoice(word);
    return this.#agents.includes(name) || FULL_NAME.test(name) || modelsMeant(name, this.#models).length > 0;
  }

  #isModel(name: string): boolean {
    const [, prefix = '', separator] = /^([\w-]+)([:/])/.exec(name) ?? [];
    if (separator === ':') return engineSettings(this.#project.config, prefix) !== undefined;
    if (separator === '/' && this.#models.some((model) => model.startsWith(`${prefix}/`))) return true;
    const id = name.slice(name.lastIndexOf('/') + 1);
    if (/\.[a-z]{1,4}$/.test(id)) return false;
    // With no model to compare it to, only a path that exists tells `src/auth` from `acme/big`.
    if (this.#models.length === 0 && FULL_NAME.test(name)) return !existsSync(join(this.#project.root, prefix));
    if (/^o\d\b/.test(id) || MODEL_FAMILIES.some((family) => id.startsWith(family))) return true;
    return /^[a-z].*[-\d]/.test(name) && this.#models.some((model) => model.includes(`/${name}`));
  }
}

/** The name without its fallbacks and its variant: `grok` of `grok#high,sonnet`. */
function firstChoice(word: string): string {
  return word.toLowerCase().replace(/(?<=.)[,#].+/, '');
}

/** A letter dropped, added or swapped inside the name. A wrong letter or ending too often makes a real word. */
function isMistyped(word: string, name: string): boolean {
  if (name.length < 5 || name[0] !== word[0] || name.startsWith(word) || word.startsWith(name)) return false;
  const shortened = (text: string) => [...text].map((_, at) => text.slice(0, at) + text.slice(at + 1));
  const swapped = [...name].map((letter, at) => name.slice(0, at) + name.charAt(at + 1) + letter + name.slice(at + 2));
  return [...shortened(name), ...swapped].includes(word) || shortened(word).includes(name);
}
