import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { imagesIn } from '../../base/images.ts';
import { EngineError, fullPrompt, type Turn } from '../engine.ts';
import { engineError } from './failure.ts';
import type { Family } from './family.ts';
import { type Connection, Messages, SessionEvent, spokenText } from './protocol.ts';
import { SessionWatch } from './session-watch.ts';
import { stopAgent } from './stop-agent.ts';

/** Prompts a session and returns its last reply. However the turn ends, the agent is stopped and its cost counted. */
export async function takeTurn(connection: Connection, family: Family, turn: Turn): Promise<string> {
  const watch = new SessionWatch(connection, family, turn);
  const stopListening = await connection.listen(
    (event) => watch.see(SessionEvent.safeParse(event).data),
    (error) => watch.fail(error),
  );
  const abort = () => watch.fail(turn.signal.reason);
  let prompted: Promise<unknown> | undefined;
  try {
    turn.signal.throwIfAborted();
    turn.signal.addEventListener('abort', abort);
    prompted = connection
      .call('session.prompt', { sessionID: family.sessionID, text: fullPrompt(turn), ...imagesOf(turn) })
      .catch((error) => watch.fail(error));
    await watch.ended;
    return await lastReply(connection, family.sessionID);
  } finally {
    turn.signal.removeEventListener('abort', abort);
    await stopAgent(connection, watch, turn.directory, prompted).finally(() => {
      stopListening();
      watch.close();
    });
  }
}

/** The pasted images that the prompt links to, so that the model sees them without having to open them. */
function imagesOf({ prompt, directory }: Turn): { files?: { uri: string; name: string }[] } {
  const files = imagesIn(prompt)
    .filter(({ path }) => existsSync(join(directory, path)))
    .map(({ path, mime }) => ({
      name: path,
      uri: `data:${mime};base64,${readFileSync(join(directory, path), 'base64')}`,
    }));
  return files.length ? { files } : {};
}

async function lastReply(connection: Connection, sessionID: string): Promise<string> {
  const messages = Messages.parse(await connection.call('session.context', { sessionID }));
  const last = messages.findLast(({ type }) => type === 'assistant');
  if (last?.error) throw engineError(last.error);
  if (last?.finish === 'length')
    throw new EngineError('failed', "The reply was cut off at the model's output limit. Keep it shorter.");
  if (!last?.finish || last.finish === 'tool-calls' || last.finish === 'content-filter') {
    throw new EngineError('failed', `The turn ended without a reply (${last?.finish ?? 'no message'}).`);
  }
  return spokenText(last);
}
