import { type Engine, EngineError } from '../engine.ts';
import { formatModel, parseModel } from './model-name.ts';
import { accessRules } from './permissions.ts';
import { AgentList, type Connection, ModelList, Session } from './protocol.ts';
import { takeTurn } from './turn.ts';

/** Carries an agent that opencode does not have; the instructions then travel in the prompt. */
const BASE_AGENTS = ['build', 'general'];

/** opencode, whether it is the one that the user types in or a private server. */
export function opencodeEngine(connection: Connection, root: string): Engine {
  const listAgents = async (directory: string) => AgentList.parse(await connection.call('agent.list', { directory }));
  return {
    close: () => connection.close(),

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
      const { agent, directory, title, access, sessionId: sessionID } = turn;
      if (sessionID) {
        const session = Session.parse(await connection.call('session.get', { sessionID, directory }));
        return takeTurn(connection, session, { ...turn, agent: { ...agent, native: true } });
      }
      const agents = await listAgents(directory);
      const names = agent.native ? [agent.name, ...BASE_AGENTS] : BASE_AGENTS;
      const [carrier] = names.flatMap((name) => agents.filter(({ id }) => id === name));
      if (!carrier) throw new EngineError('set-up', `opencode has none of the agents ${names.join(', ')}. Enable one.`);
      const session = Session.parse(
        await connection.call('session.create', {
          // With a title, opencode spends no request on inventing one.
          title,
          agent: carrier.id,
          model: agent.model && parseModel(agent.model),
          permissions: accessRules(access, carrier.permissions),
          // The plugin knows the sessions of Lemnos by this mark.
          metadata: { lemnos: true },
          location: { directory },
        }),
      );
      return takeTurn(connection, session, { ...turn, agent: { ...agent, native: carrier.id === agent.name } });
    },
  };
}
