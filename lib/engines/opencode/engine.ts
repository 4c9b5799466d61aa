import { type Engine, EngineError, type Turn } from '../engine.ts';
import { formatModel, parseModel } from './model-name.ts';
import { accessRules } from './permissions.ts';
import { AgentList, type Connection, ModelList, Session } from './protocol.ts';
import { ALLOW_HANDOVER, confined } from './sandbox.ts';
import { SessionTree } from './session-tree.ts';
import { takeTurn } from './turn.ts';

/** These stand in for an agent that opencode does not have, whose instructions then go in the prompt. */
const BASE_AGENTS = ['build', 'general'];

/** The session of a turn, and what to send it. */
interface Opened {
  tree: SessionTree;
  prompt: string;
  hasInstructions: boolean;
}

/** opencode, whether it is the one that the user types in or a private server. */
export function opencodeEngine(connection: Connection, root: string): Engine {
  const listAgents = async (directory: string) => AgentList.parse(await connection.call('agent.list', { directory }));
  const getSession = async (sessionID: string, directory: string) =>
    Session.parse(await connection.call('session.get', { sessionID, directory }));
  const trees = new Map<string, SessionTree>();

  async function reopen({ sessionId, continues, directory, prompt }: Turn): Promise<Opened | undefined> {
    if (sessionId)
      return { tree: new SessionTree(await getSession(sessionId, directory)), prompt, hasInstructions: true };
    const tree = continues && trees.get(continues.conversation);
    // The user may have deleted the session.
    const session = tree?.canContinue && (await getSession(tree.sessionID, directory).catch(() => undefined));
    if (!session || !continues) return undefined;
    tree.beginTurn(session);
    return { tree, prompt: continues.prompt, hasInstructions: true };
  }

  async function create({ agent, directory, title, access, prompt, sandbox }: Turn): Promise<Opened> {
    const agents = await listAgents(directory);
    const names = agent.native ? [agent.name, ...BASE_AGENTS] : BASE_AGENTS;
    const [chosen] = names.flatMap((name) => agents.filter(({ id }) => id === name));
    if (!chosen) throw new EngineError('set-up', `opencode has none of the agents ${names.join(', ')}. Enable one.`);
    const session = await connection.call('session.create', {
      // With a title, opencode spends no request on inventing one.
      title,
      agent: chosen.id,
      model: agent.model && parseModel(agent.model),
      permissions: [
        ...accessRules(access, chosen.permissions),
        ...(sandbox && access === 'write' ? [ALLOW_HANDOVER] : []),
      ],
      // The plugin knows the sessions of Lemnos by this mark.
      metadata: { lemnos: true },
      location: { directory },
    });
    return { tree: new SessionTree(Session.parse(session)), prompt, hasInstructions: chosen.id === agent.name };
  }

  return {
    close: () => connection.close(),
    // What cannot be unloaded now ends with the server.
    release: async (directory) => connection.release?.(directory).catch(() => {}),

    async catalog() {
      const agents = (await listAgents(root)).filter(({ hidden }) => !hidden);
      const models = ModelList.parse(await connection.call('model.list', { directory: root })).filter(
        ({ enabled }) => enabled,
      );
      if (models.length === 0) {
        throw new EngineError('set-up', 'opencode has no provider connected. Start opencode and type /connect.');
      }
      return {
        agents: agents.map(({ id, model }) => ({ name: id, model: model && formatModel(model) })),
        models: models.map(formatModel),
      };
    },

    async run(turn) {
      const opened = (await reopen(turn)) ?? (await create(turn));
      trees.set(opened.tree.sessionID, opened.tree);
      turn.onConversation?.(opened.tree.sessionID);
      const asked = { ...turn, prompt: opened.prompt, agent: { ...turn.agent, native: opened.hasInstructions } };
      return confined(connection, opened.tree.sessionID, asked, (each) => takeTurn(connection, opened.tree, each));
    },
  };
}
