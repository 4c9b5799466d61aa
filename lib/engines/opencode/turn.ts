import { setTimeout as sleep } from 'node:timers/promises';
import { oneLine } from '../../base/text.ts';
import { EngineError, fullPrompt, type Turn } from '../engine.ts';
import { type Connection, Failure, Messages, Session, SessionEvent, spokenText } from './protocol.ts';
import { SessionWatch } from './session-watch.ts';

const INTERRUPT_TRIES = 10;
const INTERRUPT_PAUSE_MS = 500;

/** Prompts a new session, waits for the end of that turn and not for a pause in it, and returns its last reply. */
export async function takeTurn(connection: Connection, sessionID: string, turn: Turn): Promise<string> {
  const watch = new SessionWatch(connection, sessionID, turn);
  const stopListening = await connection.listen(
    (event) => watch.see(SessionEvent.safeParse(event).data),
    (error) => watch.lose(error),
  );
  const interrupt = () => void interruptUntilEnded(connection, watch);
  try {
    turn.signal.throwIfAborted();
    turn.signal.addEventListener('abort', interrupt);
    await connection.call('session.prompt', { sessionID, text: fullPrompt(turn) });
    const ending = await watch.ended;
    watch.count(sessionID, Session.parse(await connection.call('session.get', { sessionID })), true);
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
  if (!last || last.finish === 'tool-calls' || last.finish === 'content-filter') {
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

function engineError({ type, message, status = 0 }: Failure): EngineError {
  const cause = oneLine(message);
  if (type === 'provider.auth' || status === 401) {
    return new EngineError(
      'set-up',
      `The provider refused your key (${status || type}: ${cause}). Start opencode and type /connect.`,
    );
  }
  if (type === 'provider.rate-limit')
    return new EngineError('rate-limit', `The provider's rate limit was reached: ${cause}`);
  if (status >= 500 || type === 'provider.transport')
    return new EngineError('outage', `The provider is not answering: ${cause}`);
  return new EngineError('failed', `opencode reported ${type}: ${cause}`);
}
