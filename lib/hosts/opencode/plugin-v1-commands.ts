import { messageOf } from '../../base/errors.ts';
import type { V1Method } from '../../engines/opencode/protocol.ts';
import { type BridgeCommand, withBridge } from './bridge-process.ts';
import type { BridgeMethods, Channel, CommandReply, Invocation, OpencodeCall } from './channel.ts';
import { chatMessage } from './chat-message.ts';
import type { V1Input, V1Request } from './plugin-v1-context.ts';

/** A toast is the only live line that v1 offers a plugin. It is shown again before it fades. */
const TOAST_MS = 3000;

// v1 makes one instance of the plugin for each folder, and gives each only that folder's events. Agents work in the
// project's root, which need not be the folder of the chat, so every instance forwards to every bridge.
const bridges = new Set<Channel<BridgeMethods>>();

/** Runs slash commands in opencode v1: with a toast while they work, and their result in the chat. */
export function v1Commands({ client, directory }: V1Input, command: BridgeCommand) {
  const toast = (title: string, message: string) =>
    client.tui.showToast({ body: { title, message, variant: 'info', duration: TOAST_MS } }).catch(() => {});

  async function converse(invocation: Invocation): Promise<CommandReply> {
    const children: V1Request[] = [];
    const calls = opencodeCalls(client, invocation.sessionID, children);
    let lines = ['starting'];
    const show = () => toast(`/${invocation.name}`, lines.join('\n'));
    const timer = setInterval(show, TOAST_MS / 2);
    const handlers = {
      async opencode({ method, params }: OpencodeCall) {
        const { sessionID: id, requestID: permissionID, directory: where = directory, body } = params;
        const request = { path: { id, permissionID }, query: { directory: where }, body: body as object };
        const { data, error } = await calls[method as V1Method](request);
        if (error) throw new Error(JSON.stringify(error));
        return data ?? null;
      },
      progress(progress: { lines: string[] }) {
        lines = progress.lines;
        void show();
      },
      notice: ({ message }: { message: string }) => void toast('Lemnos', message),
      // v1 has no dialog that a plugin can open, so the bridge never asks for one.
      dialog() {},
      // Every client of v1 shows a child's permission requests, except `opencode run`.
      watched: () => !process.argv.includes('run'),
    };
    try {
      return await withBridge(command, directory, handlers, (bridge) => {
        bridges.add(bridge);
        void bridge.closed.then(() => bridges.delete(bridge));
        return bridge.request('command', { ...invocation, v1: true });
      });
    } catch (error) {
      await Promise.allSettled(children.map((child) => client.session.abort(child)));
      return { text: messageOf(error), refused: false };
    } finally {
      clearInterval(timer);
    }
  }

  return {
    forward(event: { type: string }): void {
      if (!/^(?:session|message|permission)\./.test(event.type)) return;
      for (const bridge of bridges) bridge.notify('event', { payload: event });
    },

    async run(invocation: Invocation): Promise<void> {
      const parts = [{ type: 'text', text: chatMessage(invocation, await converse(invocation)) }];
      const path = { id: invocation.sessionID };
      // A message that names no agent would switch the chat to the default one.
      const { data: session } = await client.session.get({ path });
      await client.session.prompt({ path, body: { noReply: true, agent: session?.agent, parts } });
    },
  };
}

/** New sessions become children of the user's, so that they show under it with their cost and their questions. */
function opencodeCalls(
  client: V1Input['client'],
  parentID: string,
  children: V1Request[],
): Record<V1Method, (request: V1Request) => Promise<{ data?: unknown; error?: unknown }>> {
  const { session } = client;
  return {
    'agent.list': (request) => client.app.agents(request),
    // Only the names: a provider's settings hold its key.
    async 'model.list'(request) {
      const { data, error } = await client.config.providers(request);
      const names = (models: object) => Object.fromEntries(Object.keys(models).map((name) => [name, null]));
      return { error, data: { providers: data?.providers.map(({ id, models }) => ({ id, models: names(models) })) } };
    },
    async 'session.create'(request) {
      const created = await session.create({ ...request, body: { ...request.body, parentID } });
      if (created.data) children.push({ path: { id: created.data.id }, query: request.query });
      return created;
    },
    'session.prompt': (request) => session.promptAsync(request),
    'session.get': (request) => session.get(request),
    'session.context': (request) => session.messages(request),
    'session.interrupt': (request) => session.abort(request),
    // The bridge only ever rejects. A person who allows a request answers opencode itself.
    'permission.reply': (request) =>
      client.postSessionIdPermissionsPermissionId({ ...request, body: { response: 'reject' } }),
  };
}
