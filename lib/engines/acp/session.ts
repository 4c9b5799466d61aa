// Opens the session of a turn, and sets its model and its mode.
import {
  type AgentCapabilities,
  type ClientContext,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
  type SessionConfigOption,
} from '@agentclientprotocol/sdk/unstable';
import { listed } from '../../base/text.ts';
import { EngineError, type Turn } from '../engine.ts';
import { modelsMeant } from '../model-names.ts';

/**
 * The modes for a read-only step, by the ids that agents give them, best first. One in which the agent asks comes
 * before `plan`, which also tells the model to write a plan instead of what the step wants.
 */
const READ_ONLY_MODES = ['read-only', 'default', 'approve', 'ask', 'plan'];

/** Gemini CLI lists its models as an earlier draft of the protocol did. */
type Settings = Omit<NewSessionResponse, 'sessionId'> & { models?: { availableModels: { modelId: string }[] } };

export interface Session {
  id: string;
  /** The turn goes on in its earlier conversation. */
  continued: boolean;
  /** The session can be opened again by a later process. */
  lasting: boolean;
  takesImages: boolean;
  /** Undefined when the choice is left to the agent. */
  model: string | undefined;
}

export async function openSession(agent: ClientContext, turn: Turn): Promise<Session> {
  const { protocolVersion, agentCapabilities: can = {} } = await agent.request('initialize', {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
  });
  if (protocolVersion !== PROTOCOL_VERSION) {
    const versions = `version ${protocolVersion} of ACP, and Lemnos version ${PROTOCOL_VERSION}`;
    throw new EngineError('set-up', `The agent speaks ${versions}. Use another release of it.`);
  }
  const earlier = await reopen(agent, can, turn);
  const { sessionId, ...settings } =
    earlier ?? (await agent.request('session/new', { cwd: turn.directory, mcpServers: [] }));
  const session = new SessionSettings(agent, sessionId, settings);
  const [name, effort] = turn.agent.model?.split('#') ?? [];
  const model = name ? await session.chooseModel(name) : undefined;
  if (model && model !== name) turn.onModel?.(model);
  if (effort) await session.chooseEffort(effort);
  if (turn.access !== 'write') await session.chooseMode(READ_ONLY_MODES);
  return {
    id: sessionId,
    continued: earlier !== undefined,
    lasting: Boolean(can.sessionCapabilities?.resume || can.loadSession),
    takesImages: can.promptCapabilities?.image ?? false,
    model,
  };
}

/** Undefined when there is nothing to continue, or the agent has lost it. */
async function reopen(agent: ClientContext, can: AgentCapabilities, { continues, directory }: Turn) {
  if (!continues) return undefined;
  const params = { sessionId: continues.conversation, cwd: directory, mcpServers: [] };
  try {
    const method = can.sessionCapabilities?.resume ? 'session/resume' : 'session/load';
    return { ...(await agent.request<Settings>(method, params)), sessionId: params.sessionId };
  } catch (error) {
    if (error instanceof RequestError) return undefined;
    throw error;
  }
}

class SessionSettings {
  readonly #agent: ClientContext;
  readonly #sessionId: string;
  readonly #settings: Settings;

  constructor(agent: ClientContext, sessionId: string, settings: Settings) {
    this.#agent = agent;
    this.#sessionId = sessionId;
    this.#settings = settings;
  }

  /** A name that fits no single model is passed on for the agent to judge, since it may be an alias of its own. */
  async chooseModel(name: string): Promise<string> {
    const option = this.#option('model');
    const offered = option?.values ?? this.#settings.models?.availableModels.map(({ modelId }) => modelId);
    if (!offered) {
      const remedy = "Name the model in the engine's command instead.";
      throw new EngineError('set-up', `The agent offers no choice of model, so it cannot use "${name}". ${remedy}`);
    }
    // A vendor's own agent knows `google/gemini-pro` as `gemini-pro`.
    const typed = offered.some((model) => model.includes('/')) ? name : name.slice(name.lastIndexOf('/') + 1);
    const [match = typed, ...others] = modelsMeant(typed, offered);
    const model = others.length ? typed : match;
    try {
      if (option) await this.#set(option.id, model);
      else await this.#agent.request('session/set_model', { sessionId: this.#sessionId, modelId: model });
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      throw new EngineError('set-up', `The agent refused "${name}" (${error.message}). It has ${listed(offered, 30)}.`);
    }
    return model;
  }

  async chooseEffort(effort: string): Promise<void> {
    const option = this.#option('thought_level');
    if (option?.values.includes(effort)) return this.#set(option.id, effort);
    const remedy = option ? `Choose from ${listed(option.values, 30)}.` : 'Leave it out.';
    throw new EngineError('set-up', `The agent has no reasoning effort "#${effort}". ${remedy}`);
  }

  /** Takes the first of `wanted` that the agent has, if any. */
  async chooseMode(wanted: string[]): Promise<void> {
    const option = this.#option('mode');
    const offered = option?.values ?? this.#settings.modes?.availableModes.map(({ id }) => id);
    const modeId = wanted.find((id) => offered?.includes(id));
    if (!modeId) return;
    if (option) await this.#set(option.id, modeId);
    else await this.#agent.request('session/set_mode', { sessionId: this.#sessionId, modeId });
  }

  #option(category: string): { id: string; values: string[] } | undefined {
    const option = this.#settings.configOptions?.find((option) => (option.category ?? option.id) === category);
    return option && { id: option.id, values: valuesOf(option) };
  }

  async #set(configId: string, value: string): Promise<void> {
    // One choice may change the others, as a model does its efforts.
    const changed = await this.#agent.request('session/set_config_option', {
      sessionId: this.#sessionId,
      configId,
      value,
    });
    Object.assign(this.#settings, changed);
  }
}

function valuesOf(option: SessionConfigOption): string[] {
  if (option.type !== 'select') return [];
  return option.options.flatMap((entry) => ('group' in entry ? entry.options : [entry])).map(({ value }) => value);
}
