import { setTimeout as sleep } from 'node:timers/promises';
import { EngineError, fullPrompt, type Turn } from '../engine.ts';
import { engineError } from './failure.ts';
import { type Connection, Failure, Messages, Session, SessionEvent, spokenText } from './protocol.ts';
import { SessionWatch } from './session-watch.ts';

const INTERRUPT_TRIES = 10;
const INTERRUPT_PAUSE_MS = 500;

/** Prompts a session, waits for the end of that turn and not for a pause in it, and returns its last reply. */
export async function takeTurn(connection: Connection, session: Session, turn: Turn): Promise<string> {
  const sessionID = session.id;
  const interrupt = () => void interruptUntilEnded(connection, watch);
  const watch = new SessionWatch(connection, session, turn, interrupt);
  const stopListening = await connection.listen(
    (event) => watch.see(SessionEvent.safeParse(event).data),
    (error) => watch.lose(error),
  );
  try {
    turn.signal.throwIfAborted();
    turn.signal.addEventListener('abort', interrupt);
    await connection.call('session.prompt', { sessionID, text: fullPrompt(turn) });
    const ending = await watch.ended;
    watch.count(sessionID, Session.parse(await connection.call('session.get', { sessionID })), true);
    if (watch.gaveUpOn) throw engineError(watch.gaveUpOn);
    if (ending.type === 'session.execution.failed') throw engineError(Failure.parse(ending.data.error));
    if (ending.type === 'session.execution.interrupted') {
      throw new EngineError('interrupted', "The agent's session was interrupted in opencode.");
    }
    return await lastReply(connection, sessionID);
  } finally {
    turn.signal.removeEventListener('abort', interrupt);
    stopListening();
    await watch.close();
  }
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

/** An interrupt that arrives before the prompt has started is lost, so it is repeated. */
async function interruptUntilEnded(connection: Connection, watch: SessionWatch): Promise<void> {
  const ended = watch.ended.then(
    () => true,
    () => true,
  );
  for (let tries = 0; tries < INTERRUPT_TRIES; tries++) {
    connection.call('session.interrupt', { sessionID: watch.sessionID }).catch((error) => watch.lose(error));
    if (await Promise.race([ended, sleep(INTERRUPT_PAUSE_MS, false)])) return;
  }
  watch.lose(new EngineError('outage', 'opencode does not answer.'));
}
