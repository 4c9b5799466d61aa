import { Readable, Writable } from 'node:stream';
import { type ClientApp, type ClientContext, ndJsonStream, RequestError } from '@agentclientprotocol/sdk/unstable';
import { messageOf } from '../../base/errors.ts';
import { type Command, startProgram } from '../../base/processes.ts';
import { oneLine } from '../../base/text.ts';
import { EngineError, type Turn } from '../engine.ts';
import { cannotStart } from '../programs.ts';
import { requestFailure } from './failure.ts';

/** Starts the agent's program for `work`, and ends it afterwards with all that it started. */
export async function withAgent<Result>(
  command: Command,
  { directory, sandbox }: Turn,
  client: ClientApp,
  work: (agent: ClientContext) => Promise<Result>,
): Promise<Result> {
  const confined = (await sandbox?.open({ agent: command }))?.wrap(command);
  const { child, finished, end } = startProgram(confined ?? command, { cwd: directory });
  if (child.pid === undefined) throw cannotStart(command, `${(await finished).startError}`);
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    stderr = (stderr + chunk).slice(-400);
  });
  const output = Readable.toWeb(child.stdout) as ReadableStream<Uint8Array>;
  const connection = client.connect(ndJsonStream(Writable.toWeb(child.stdin), output));
  // A daemon that it started may hold its pipes open.
  void finished.then(() => connection.close());
  try {
    return await work(connection.agent);
  } catch (error) {
    if (error instanceof RequestError) throw requestFailure(error);
    if (error instanceof EngineError || !connection.signal.aborted) throw error;
    await end();
    const { exitCode } = await finished;
    const ending = exitCode === undefined ? 'was lost' : `exited with code ${exitCode}`;
    throw new EngineError(
      'failed',
      `${command[0]} ${ending} before it finished the turn. ${oneLine(stderr) || messageOf(error)}`,
    );
  } finally {
    await end();
    connection.close();
  }
}
