import { setTimeout as sleep } from 'node:timers/promises';
import { waitAtMost } from '../../base/abort.ts';
import { EngineError } from '../engine.ts';
import { type Connection, type Method, Session } from './protocol.ts';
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
  const stopped = await waitAtMost(STOP_TIMEOUT_MS, undefined, async (signal) => {
    // An interrupt that overtakes the prompt finds nothing to stop.
    await prompted;
    await interruptUntilIdle(connection, watch, directory, signal);
    await countSpend(connection, watch);
    return true;
  });
  if (stopped) return;
  if (!connection.kill) {
    throw new EngineError(
      'set-up',
      `opencode did not stop the agent of session ${watch.sessionID}, which may still be at work. Restart opencode, then resume.`,
    );
  }
  await connection.kill();
  await waitAtMost(STOP_TIMEOUT_MS, undefined, () => countSpend(connection, watch));
}

/** The end of a background job wakes its agent again, so one interrupt is not enough. */
async function interruptUntilIdle(
  connection: Connection,
  watch: SessionWatch,
  directory: string,
  signal: AbortSignal,
): Promise<void> {
  const pause = () => sleep(PAUSE_MS, false, { signal });

  /** Asks until opencode answers. A refusal is an answer: the session, the shell or opencode itself is gone. */
  async function ask(method: Method, params: Record<string, unknown>): Promise<true> {
    const isUnanswered = (error: unknown) => error instanceof EngineError && error.kind === 'outage';
    while (await connection.call(method, { ...params, directory }).then(() => false, isUnanswered)) await pause();
    return true;
  }

  async function interrupt(sessionID: string): Promise<void> {
    await ask('session.interrupt', { sessionID });
    const idle = ask('session.wait', { sessionID });
    while (!(await Promise.race([idle, pause()]))) await ask('session.interrupt', { sessionID });
  }

  for (let pauses = 0; ; pauses++) {
    const jobs = [...watch.jobs];
    await Promise.all(jobs.map(([shellID, kind]) => kind === 'shell' && ask('shell.remove', { shellID })));
    await Promise.all(watch.sessions.map(interrupt));
    if (jobs.length + watch.jobs.size === 0 || pauses === JOB_PAUSES) return;
    await pause();
  }
}

/** Where opencode cannot say, the figure of the session's last event stands. */
async function countSpend(connection: Connection, watch: SessionWatch): Promise<void> {
  for (const sessionID of watch.sessions) {
    const session = await connection.call('session.get', { sessionID }).catch(() => undefined);
    if (session) watch.count(sessionID, Session.parse(session), true);
  }
}
