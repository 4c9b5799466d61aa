import type { Connection, Method, ModelRef, Rule, SessionEvent, V1Method } from '../protocol.ts';
import { eventTranslator } from './events.ts';
import { toV1Rule } from './rules.ts';
import { V1Agents, V1Messages, V1Models, V1Session } from './shapes.ts';

interface NewSession {
  title: string;
  agent: string;
  model?: ModelRef;
  permissions: Rule[];
  location: { directory: string };
}

/** Speaks v2 to an opencode v1, so that the logic of a turn is written once. `v1` takes each request as `body`. */
export function fromV1(v1: Connection): Connection {
  // v1 wants a session's directory with every call, and its agent and model with every prompt.
  const sessions = new Map<string, V1Session>();
  const remember = (raw: unknown) => {
    const session = V1Session.parse(raw);
    sessions.set(session.id, session);
    return session;
  };
  /** By session, what to call once its prompt has started or never will. */
  const starting = new Map<string, () => void>();
  const send = (method: V1Method, params: Record<string, unknown>, body?: object) =>
    v1.call(method, { directory: sessions.get(String(params.sessionID))?.directory, ...params, body });

  const calls: Record<Method, (params: Record<string, unknown>) => Promise<unknown>> = {
    'agent.list': async (params) => V1Agents.parse(await send('agent.list', params)),
    'model.list': async (params) => V1Models.parse(await send('model.list', params)),
    'session.get': async (params) => remember(await send('session.get', params)),
    'session.context': async (params) => V1Messages.parse(await send('session.context', params)),
    'session.interrupt': (params) => send('session.interrupt', params, {}),
    'session.wait': async () => {},
    'shell.remove': async () => {},
    'permission.reply': ({ decision, message, ...params }) =>
      send('permission.reply', params, { reply: decision, message }),

    async 'session.create'(params) {
      const { title, agent, model, permissions, location } = params as unknown as NewSession;
      const body = { title, agent, model, permission: permissions.map(toV1Rule) };
      return remember(await send('session.create', location, body));
    },

    // v1 answers before the prompt has started, and until then an interrupt would be lost.
    async 'session.prompt'({ sessionID, text, files = [] }) {
      const { agent, model } = sessions.get(String(sessionID)) ?? {};
      const choice = model && { model: { providerID: model.providerID, modelID: model.id }, variant: model.variant };
      const started = new Promise<void>((resolve) => starting.set(String(sessionID), resolve));
      const images = (files as { uri: string; name: string }[]).map(({ uri, name }) => ({
        type: 'file',
        url: uri,
        filename: name,
        mime: /^data:([^;]*)/.exec(uri)?.[1],
      }));
      await send('session.prompt', { sessionID }, { agent, ...choice, parts: [{ type: 'text', text }, ...images] });
      await started;
    },
  };

  return {
    call: (method, params) => calls[method](params),
    release: v1.release,
    close: () => v1.close(),
    listen(onEvent, onLost) {
      const translate = eventTranslator(remember);
      const see = (event: SessionEvent) => {
        if (/^session\.(?:step\.started|execution\.failed)$/.test(event.type)) starting.get(event.data.sessionID)?.();
        onEvent(event);
      };
      const lose = (error: Error) => {
        for (const start of starting.values()) start();
        onLost(error);
      };
      return v1.listen((event) => translate(event).forEach(see), lose);
    },
  };
}
