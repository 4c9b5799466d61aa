import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { imagesIn } from '../../base/images.ts';
import { fullPrompt, type Turn } from '../engine.ts';
import type { Family } from './family.ts';
import { type Connection, Messages, SessionEvent } from './protocol.ts';
import { replyOf } from './reply.ts';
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
    return replyOf(Messages.parse(await connection.call('session.context', { sessionID: family.sessionID })));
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
