// What a first `lemnos init` shows a person at a terminal, and the one thing that it asks: the models of the tiers.
import { type Config, TIERS, type Tier } from '../base/config-schema.ts';
import { messageOf, UsageError } from '../base/errors.ts';
import { isInstalled } from '../base/packs.ts';
import type { Project } from '../base/project.ts';
import { listed, plural, table } from '../base/text.ts';
import { agentDefinitions, tierModels } from '../engines/agent-definitions.ts';
import { resolveModel } from '../engines/agent-resolver.ts';
import type { Catalog } from '../engines/engine.ts';
import { createEngine } from '../engines/index.ts';
import { describePrograms } from '../engines/programs.ts';
import { checkCommands } from '../evidence/checks.ts';
import { type AskPerson, readAnswer } from '../runs/questions.ts';

/** A longer list would push its question off the screen, so a part of a name is typed instead. */
const MAX_OPTIONS = 15;
const MAX_TRIES = 3;

export interface Terminal {
  askPerson: AskPerson;
  signal: AbortSignal;
  onProgress(progress: { live?: string[]; log?: string }): void;
}

export type ChosenTiers = Partial<Record<Tier, string>>;

type Programs = Record<string, string | null>;

/** Shows what was found, and returns the models that the person chose. `global` leaves out the project's checks. */
export async function offerTiers(
  project: Project,
  programs: Programs,
  global: boolean,
  terminal: Terminal,
): Promise<ChosenTiers> {
  const { config } = project;
  terminal.onProgress({ live: [`asking ${config.engine.type} for its models`] });
  const engine = createEngine(project);
  const catalog = await engine
    .catalog()
    .catch(messageOf)
    .finally(() => engine.close());
  terminal.signal.throwIfAborted();

  const isWorking = typeof catalog !== 'string';
  const mapped = TIERS.filter((tier) => config.tiers[tier]);
  const rows = [
    ...labelled('Engines', [describePrograms(programs)]),
    ...labelled('Models', isWorking ? describeModels(catalog, config) : [catalog, ...otherEngine(programs, config)]),
    ...labelled('Checks', global ? [] : describeChecks(project)),
    ...labelled(
      'Tiers',
      mapped.map((tier) => `${tier}: ${tierModels(config, tier).join(', ')}`),
    ),
  ];
  terminal.onProgress({ live: [], log: `${table(rows)}\n` });
  return isWorking && mapped.length === 0 ? askForTiers(project, catalog, terminal) : {};
}

function labelled(label: string, lines: string[]): string[][] {
  return lines.map((line, index) => [index ? '' : label, line]);
}

/** One line for each provider. */
function describeModels({ models }: Catalog, { engine }: Config): string[] {
  if (!models) return [`The ${engine.type} engine does not list its models, so a name is taken as you type it.`];
  const providers = new Set(models.map((model) => model.slice(0, model.indexOf('/') + 1)));
  return [...providers].map((provider) => {
    const names = models.flatMap((model) => (model.startsWith(provider) ? model.slice(provider.length) : []));
    return `${plural(names.length, 'model')} of ${provider.slice(0, -1)}: ${listed(names, 4)}`;
  });
}

function otherEngine(programs: Programs, { engine }: Config): string[] {
  const other = Object.keys(programs).find((name) => programs[name] && name !== engine.type);
  return other ? [`To run on ${other} instead, put "engine": { "type": "${other}" } in the config.`] : [];
}

function describeChecks(project: Project): string[] {
  const commands = checkCommands(project);
  return commands.length
    ? commands
    : ['None found, so code will be unverified. Name some under "verify" in the config.'];
}

/** Asks only for the tiers that an agent names, since the others would change nothing. */
async function askForTiers(project: Project, catalog: Catalog, terminal: Terminal): Promise<ChosenTiers> {
  const agents = agentDefinitions(project.root, project.config).filter((agent) =>
    isInstalled(agent, project.config.packs),
  );
  terminal.onProgress({ log: 'Each agent names a tier. A tier that you skip runs on your current model.' });
  const chosen: ChosenTiers = {};
  for (const tier of TIERS) {
    const names = agents.flatMap((agent) => (agent.tier === tier ? agent.name : []));
    if (names.length === 0) continue;
    const text = `Which model for the ${tier} tier (${listed(names)})?`;
    const answer = await askForModel(text, project, catalog, terminal);
    if (!answer) break;
    if (answer.model) chosen[tier] = answer.model;
  }
  return chosen;
}

/** The answer has no model when the question was skipped. It is undefined when the person wants no more questions. */
async function askForModel(text: string, project: Project, catalog: Catalog, terminal: Terminal) {
  const { models = [] } = catalog;
  const question =
    models.length > MAX_OPTIONS
      ? { id: 'model', text: `${text} A part of its name is enough.` }
      : { id: 'model', text, options: models };
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const [typed] = (await terminal.askPerson([question], terminal.signal)) ?? [];
    terminal.signal.throwIfAborted();
    if (typed === undefined) return undefined;
    const answer = readAnswer(question, typed);
    if (!answer) break;
    try {
      return { model: resolveModel(answer, project, catalog) };
    } catch (error) {
      if (!(error instanceof UsageError)) throw error;
      terminal.onProgress({
        log: error.code === 'ambiguous-agent' ? error.message : `No model is called "${answer}".`,
      });
    }
  }
  return {};
}
