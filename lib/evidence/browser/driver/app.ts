import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { startStopwatch } from '../../../base/clock.ts';
import type { BrowserConfig } from '../../../base/config-schema.ts';
import { freePort } from '../../../base/free-port.ts';
import { startProgram } from '../../../base/processes.ts';

const POLL_MS = 100;
const MAX_OUTPUT_CHARS = 3000;

/** The project's app, served from the current directory. */
export interface App {
  origin: string;
  /** Why it is not being served now. */
  problem(): string | undefined;
  output(): string;
  end(): Promise<void>;
}

/** Returns once the app listens on a port of its own, or has failed to. */
export async function startApp({ serve, startSeconds }: BrowserConfig): Promise<App> {
  const port = await freePort();
  const { child, finished, end } = startProgram([serve.replaceAll('{port}', String(port))], {
    cwd: process.cwd(),
    shell: true,
    // With BROWSER=none, a development server opens no window on the user's desktop.
    env: { PORT: String(port), BROWSER: 'none' },
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr])
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      output = (output + chunk).slice(-MAX_OUTPUT_CHARS);
    });
  let problem: string | undefined;
  void finished.then(({ exitCode }) => {
    const advice = exitCode === 0 ? ' It must stay in the foreground.' : '';
    problem ??= `The command that serves the app ${exitCode === undefined ? 'was killed' : `exited with code ${exitCode}`}.${advice}`;
  });

  const elapsed = startStopwatch();
  while (!problem && !(await isListening(port))) {
    if (elapsed() > startSeconds * 1000)
      problem = `Nothing listened on the app's port within ${startSeconds} s, the limit in browser.startSeconds. The command must use $PORT or {port}.`;
    await sleep(POLL_MS);
  }
  return {
    origin: `http://localhost:${port}`,
    problem: () => problem,
    output: () => stripVTControlCharacters(output).trim(),
    end,
  };
}

/** A server on `localhost` may have either of its addresses. */
async function isListening(port: number): Promise<boolean> {
  const attempts = ['127.0.0.1', '::1'].map(async (host) => {
    const socket = connect(port, host);
    await once(socket, 'connect').finally(() => socket.destroy());
  });
  return (await Promise.allSettled(attempts)).some(({ status }) => status === 'fulfilled');
}
