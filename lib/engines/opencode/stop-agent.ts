import { setTimeout as sleep } from 'node:timers/promises';
import { EngineError } from '../engine.ts';
import { type Connection, Interruption, type Method, Session } from './protocol.ts';
import type { SessionWatch } from './session-watch.ts';

const STOP_TIMEOUT_MS = 30_000;
const PAUSE_MS = 100;
/** How many pauses opencode gets to announce that a background job has ended. The event stream may be lost. */
const JOB_PAUSES = 30;

/**
 * Stops a turn's session, subagents and background shells, then counts what they spent. It asks opencode and waits for
 * no event, since a lost event stream is one of the things that end a turn. `prompted` is the request that began it.
 */
export async function stopAgent(
  connection: Connection,
  watch: SessionWatch,
  directory: string,
  prompted?: Promise<unknown>,
): Promise<void> {
  const stopped = await inTime(async (signal) => {
    // An interrupt that overtakes the prompt finds nothing to stop.
    await prompted;
    await interruptUntilIdle(connection, watch, directory, signal);
    await countSpend(connection, watch);
  });
  if (stopped) return;
  if (!connection.kill) {
    throw new EngineError(
      'set-up',
      `opencode did not stop the agent of session ${watch.sessionID}, which may still be at work. Restart opencode, then resume.`,
    );
  }
  await connection.kill();
  await inTime(() => countSpend(connection, watch));
}

/** The end of a background job wakes its agent again, so one interrupt is not enough. */
async function interruptUntilIdle(
  connection: Connection,
  watch: SessionWatch,
  directory: string,
  signal: AbortSignal,
): Promise<void> {
  const ask = (method: Method, params: Record<string, unknown>) =>
    connection.call(method, { ...params, directory }).catch(unlessGone);
  const interrupt = async (sessionID: string) => {
    const answer = await ask('session.interrupt', { sessionID });
    await ask('session.wait', { sessionID });
    return Interruption.safeParse(answer).data?.interrupted;
  };

  for (let pauses = 0; ; pauses++) {
    const jobs = [...watch.jobs];
    const wasBusy = await Promise.all([
      ...watch.sessions.map(interrupt),
      ...jobs.map(([shellID, kind]) => kind === 'shell' && ask('shell.remove', { shellID }).then(() => false)),
    ]).then(
      (answers) => answers.includes(true),
      () => true,
    );
    if (!wasBusy && (jobs.length === 0 || pauses >= JOB_PAUSES)) return;
    await sleep(PAUSE_MS, undefined, { signal });
  }
}

/** A refusal means that the session, the shell or opencode itself is gone. An unanswered call proves nothing. */
function unlessGone(error: unknown): void {
  if (error instanceof EngineError && error.kind === 'outage') throw error;
}

/** Where opencode cannot say, the figure of the session's last event stands. */
async function countSpend(connection: Connection, watch: SessionWatch): Promise<void> {
  for (const sessionID of watch.sessions) {
    const session = await connection.call('session.get', { sessionID }).catch(() => undefined);
    if (session) watch.count(sessionID, Session.parse(session), true);
  }
}

/** Whether `work` finished within the timeout. */
async function inTime(work: (signal: AbortSignal) => Promise<void>): Promise<boolean> {
  const over = new AbortController();
  const { signal } = over;
  const finished = work(signal).then(() => true);
  return Promise.race([finished, sleep(STOP_TIMEOUT_MS, false, { signal })]).finally(() => over.abort());
}
