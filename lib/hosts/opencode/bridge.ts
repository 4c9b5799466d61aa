// The Node process that the opencode plugin starts for each command or tool call. It stops when its stdin closes.
import { createContext } from '../../operations/context.ts';
import { callOperation } from '../../operations/table.ts';
import { type BridgeMethods, type Handlers, openChannel, type PluginMethods } from './channel.ts';

const stop = new AbortController();
const eventListeners = new Set<(event: object) => void>();

const handlers: Handlers<BridgeMethods> = {
  manifest: async () => (await import('./manifest.ts')).buildManifest(process.cwd()),

  async command(invocation) {
    const { name, text, v1 } = invocation;
    const [{ runSlashCommand }, { chatIn }] = await Promise.all([import('./slash-command.ts'), import('./chat.ts')]);
    return runSlashCommand(name, text, {
      signal: stop.signal,
      detach: true,
      chat: chatIn(invocation, plugin, eventListeners),
      onProgress({ live: [first, ...rest] = [], escHint = 'esc stops', notice }) {
        if (first) plugin.notify('progress', { lines: [`${first} · ${v1 ? '/orch_stop stops' : escHint}`, ...rest] });
        if (notice) plugin.notify('notice', notice);
      },
    });
  },

  async tool({ name, input }) {
    const warnings: string[] = [];
    const context = createContext({
      signal: stop.signal,
      detach: true,
      warn: (message) => warnings.push(`warning: ${message}`),
    });
    const output = await callOperation(name, input, context);
    return [JSON.stringify(output ?? null, null, 2), ...warnings].join('\n');
  },

  event(event) {
    for (const listener of eventListeners) listener(event);
  },

  stop: () => stop.abort(),
};

const plugin = openChannel<PluginMethods>(process.stdin, process.stdout, handlers);
await plugin.closed;
stop.abort();
