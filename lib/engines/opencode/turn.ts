import { fullPrompt, type Turn } from '../engine.ts';
import { promptImages } from '../prompt-images.ts';
import { type Connection, Messages, SessionEvent } from './protocol.ts';
import { replyOf } from './reply.ts';
import type { SessionTree } from './session-tree.ts';
import { SessionWatch } from './session-watch.ts';
import { stopAgent } from './stop-agent.ts';

/** Prompts a session and returns its last reply. However the turn ends, the agent is stopped and its cost counted. */
export async function takeTurn(connection: Connection, tree: SessionTree, turn: Turn): Promise<string> {
  const watch = new SessionWatch(connection, tree, turn);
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
      .call('session.prompt', { sessionID: tree.sessionID, text: fullPrompt(turn), ...imagesOf(turn) })
      .catch((error) => watch.fail(error));
    await watch.ended;
    return replyOf(Messages.parse(await connection.call('session.context', { sessionID: tree.sessionID })));
  } finally {
    turn.signal.removeEventListener('abort', abort);
    await stopAgent(connection, watch, turn.directory, prompted).finally(() => {
      stopListening();
      watch.close();
    });
  }
}

function imagesOf({ prompt, directory }: Turn): { files?: { uri: string; name: string }[] } {
  const files = promptImages(prompt, directory).map(({ path, mime, data }) => ({
    name: path,
    uri: `data:${mime};base64,${data}`,
  }));
  return files.length ? { files } : {};
}
