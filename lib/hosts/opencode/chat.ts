import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.ts';
import { findRoot } from '../../base/project.ts';
import { EngineError } from '../../engines/engine.ts';
import { opencodeEngine } from '../../engines/opencode/engine.ts';
import { formatModel } from '../../engines/opencode/model-name.ts';
import { type Connection, Messages, Session } from '../../engines/opencode/protocol.ts';
import { fromV1 } from '../../engines/opencode/v1/connection.ts';
import type { Chat } from '../../operations/operation.ts';
import type { Channel, Invocation, PluginMethods } from './channel.ts';
import { questionDialog } from './question-dialog.ts';
import { transcribe } from './transcript.ts';

/** How long a client other than the TUI has to answer a permission request. */
const UNWATCHED_WAIT_MS = 20_000;

/** The session that a command was typed in, reached through the plugin. */
export function chatIn(
  { sessionID, files = [], v1 }: Invocation,
  plugin: Channel<PluginMethods>,
  listeners: Set<(event: object) => void>,
): Chat {
  const direct: Connection = {
    call: (method, params) =>
      plugin.request('opencode', { method, params }).catch((error) => {
        throw new EngineError('failed', `opencode refused ${method}: ${messageOf(error)}`);
      }),
    async listen(onEvent) {
      listeners.add(onEvent);
      return () => listeners.delete(onEvent);
    },
    close: async () => {},
  };
  const connection = v1 ? fromV1(direct) : direct;
  const root = findRoot(process.cwd());

  return {
    engine: opencodeEngine(connection, root),
    // v1 lets only a model open its dialog.
    askPerson: v1 ? undefined : questionDialog(plugin, listeners),

    async askPermission(_, settled) {
      await sleep(UNWATCHED_WAIT_MS, undefined, { signal: settled });
      // The TUI shows the request, and answers opencode itself.
      while (await plugin.request('watched', {})) await sleep(UNWATCHED_WAIT_MS, undefined, { signal: settled });
      return 'reject';
    },

    async conversation() {
      const messages = Messages.parse(await connection.call('session.context', { sessionID }));
      return transcribe(root, messages, files);
    },

    async currentModel() {
      const { model } = Session.parse(await connection.call('session.get', { sessionID }));
      return model && formatModel(model);
    },
  };
}
