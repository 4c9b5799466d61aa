import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf } from '../../base/errors.ts';
import { findRoot } from '../../base/project.ts';
import { EngineError } from '../../engines/engine.ts';
import { opencodeEngine } from '../../engines/opencode/engine.ts';
import { formatModel } from '../../engines/opencode/model-name.ts';
import { type Connection, type Message, Messages, Session, spokenText } from '../../engines/opencode/protocol.ts';
import { fromV1 } from '../../engines/opencode/v1/connection.ts';
import type { Chat } from '../../operations/operation.ts';
import type { Channel, Invocation, PluginMethods } from './channel.ts';

/** How long a client other than the TUI has to answer a permission request. */
const UNWATCHED_WAIT_MS = 20_000;

/** The session that a command was typed in, reached through the plugin. */
export function chatIn(
  { sessionID, v1 }: Invocation,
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

  return {
    engine: opencodeEngine(connection, findRoot(process.cwd())),

    async askPermission(_, settled) {
      await sleep(UNWATCHED_WAIT_MS, undefined, { signal: settled });
      // The TUI shows the request, and answers opencode itself.
      while (await plugin.request('watched', {})) await sleep(UNWATCHED_WAIT_MS, undefined, { signal: settled });
      return 'reject';
    },

    async conversation() {
      const messages = Messages.parse(await connection.call('session.context', { sessionID }));
      return messages.flatMap((message) => transcribe(message) || []).join('\n\n');
    },

    async currentModel() {
      const { model } = Session.parse(await connection.call('session.get', { sessionID }));
      return model && formatModel(model);
    },
  };
}

function transcribe(message: Message): string | undefined {
  if (message.type === 'user') return message.text && `User: ${message.text}`;
  if (message.type === 'compaction')
    return message.summary && `Summary of the earlier conversation: ${message.summary}`;
  const said = message.type === 'assistant' ? spokenText(message) : '';
  return said && `Assistant: ${said}`;
}
