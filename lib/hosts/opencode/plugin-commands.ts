import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.ts';
import type { Method } from '../../engines/opencode/protocol.ts';
import { type BridgeCommand, withBridge } from './bridge-process.ts';
import type { BridgeMethods, Channel, CommandReply, Invocation, OpencodeCall } from './channel.ts';
import { chatMessage } from './chat-message.ts';
import { editorResults } from './editor-result.ts';
import { type PluginContext, TUI_RPC } from './plugin-context.ts';

/** Clients give up on a request after five minutes, so a longer command answers early and goes on. */
const HOLD_REQUEST_MS = 4 * 60_000;

type TellTui = (event: keyof typeof TUI_RPC.events, data: object) => Promise<void>;

interface Running {
  sessionID: string;
  bridge: Channel<BridgeMethods>;
  watched: boolean;
}

// On globalThis, because opencode may unload or reload the plugin while a command runs.
const shared = globalThis as { lemnosCommands?: Set<Running> };
shared.lemnosCommands ??= new Set();
const running = shared.lemnosCommands;

/** Returns the function that runs a slash command: with a live line while it works, and its result in the chat. */
export async function commandRunner(context: PluginContext, command: BridgeCommand) {
  const eachIn =
    (act: (run: Running) => void) =>
    async ({ sessionID }: { sessionID: string }) => {
      for (const run of running) if (run.sessionID === sessionID) act(run);
      return {};
    };
  const tui = await context.rpc.register(TUI_RPC, {
    stop: eachIn(({ bridge }) => bridge.notify('stop', {})),
    watch: eachIn((run) => Object.assign(run, { watched: true })),
  });
  const showInEditor = await editorResults(context);

  async function run(invocation: Invocation): Promise<void> {
    const { sessionID } = invocation;
    const tellTui: TellTui = (event, data) => tui.events.emit(event, { sessionID, ...data }).catch(() => {});
    const { watched, ...reply } = await converse(context, command, invocation, tellTui);
    const message = chatMessage(invocation, reply);
    await context.session.synthetic({ sessionID, text: message, description: message, resume: false });
    if (showInEditor) return showInEditor(sessionID, message);
    // A program learns of a refusal from the error. The TUI would only repeat it in a toast.
    if (reply.refused && !watched) throw new Error(reply.text);
  }

  // An editor hears nothing more once the request has been answered.
  if (showInEditor) return run;
  return async (invocation: Invocation): Promise<void> => {
    await Promise.race([run(invocation), sleep(HOLD_REQUEST_MS, undefined, { ref: false })]);
  };
}

/** Hands the command to a bridge, and serves that bridge's calls until it has the result. */
async function converse(
  context: PluginContext,
  command: BridgeCommand,
  invocation: Invocation,
  tellTui: TellTui,
): Promise<CommandReply & { watched?: boolean }> {
  const id = crypto.randomUUID();
  const show = (lines: string[]) => tellTui('progress', { id, name: invocation.name, lines });
  const children: string[] = [];
  const ended = new AbortController();
  let self: Running | undefined;
  const calls = opencodeCalls(context, invocation.sessionID, children);
  const handlers = {
    opencode: ({ method, params }: OpencodeCall) => calls[method](params),
    progress: ({ lines }: { lines: string[] }) => show(lines),
    notice: (notice: object) => tellTui('notice', notice),
    dialog: (form: object) => tellTui('dialog', form),
    watched: () => self?.watched ?? false,
  };
  try {
    return await withBridge(command, context.location.directory, handlers, async (bridge) => {
      self = { sessionID: invocation.sessionID, bridge, watched: false };
      running.add(self);
      // Without events no turn could be seen to end, so the run stops, and can be resumed.
      void forwardEvents(context, bridge, ended.signal)
        .catch(() => {})
        .then(() => bridge.notify('stop', {}));
      void show(['starting']);
      return { ...(await bridge.request('command', invocation)), watched: self.watched };
    });
  } catch (error) {
    await Promise.allSettled(children.map((sessionID) => context.session.interrupt({ sessionID })));
    return { text: messageOf(error), refused: false };
  } finally {
    ended.abort();
    if (self) running.delete(self);
    await show([]);
  }
}

async function forwardEvents(
  context: PluginContext,
  bridge: Channel<BridgeMethods>,
  signal: AbortSignal,
): Promise<void> {
  for await (const event of context.event.subscribe({ signal })) {
    if (/^(?:session|permission|form)\./.test(event.type)) bridge.notify('event', event);
  }
}

/** New sessions become children of the user's, so that they show under it with their cost and their questions. */
function opencodeCalls(
  context: PluginContext,
  parentID: string,
  children: string[],
): Record<Method, (params: Record<string, unknown>) => Promise<unknown>> {
  const { session } = context;
  return {
    'agent.list': async ({ directory }) => (await context.agent.list({ location: { directory } })).data,
    // Only the names: a model's settings hold its key.
    'model.list': async () =>
      (await context.model.list()).data.map(({ providerID, id, enabled }) => ({ providerID, id, enabled })),
    async 'session.create'({ location, ...params }) {
      const child = await session.create({ ...params, parentID });
      children.push(child.id);
      // With a parent, opencode ignores the location.
      const { directory } = location as { directory: string };
      if (directory !== context.location.directory) {
        // A move is only queued, like a prompt.
        await session.move({ sessionID: child.id, directory });
        await session.wait({ sessionID: child.id });
      }
      return child;
    },
    'session.prompt': session.prompt,
    'session.get': session.get,
    'session.context': session.context,
    'session.interrupt': session.interrupt,
    'session.wait': session.wait,
    // `guardAgents` leaves none to remove.
    'shell.remove': async () => {},
    'permission.reply': context.permission.reply,
  };
}
