import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { Readable } from 'node:stream';
import { messageOf } from '../../base/errors.ts';
import { type Program, startProgram } from '../../base/processes.ts';
import { oneLine } from '../../base/text.ts';
import { EngineError } from '../engine.ts';
import type { Connection, Method } from './protocol.ts';

const START_TIMEOUT_MS = 60_000;

const ROUTES: Record<Method, string> = {
  'agent.list': 'GET /api/agent?location[directory]={directory}',
  'model.list': 'GET /api/model?location[directory]={directory}',
  'session.create': 'POST /api/session',
  'session.prompt': 'POST /api/session/{sessionID}/prompt',
  'session.get': 'GET /api/session/{sessionID}',
  'session.context': 'GET /api/session/{sessionID}/context',
  'session.interrupt': 'POST /api/session/{sessionID}/interrupt',
  'permission.reply': 'POST /api/session/{sessionID}/permission/{requestID}/reply',
};

interface Server {
  program: Program;
  url: string;
  authorization: string;
}

/** An `opencode serve` of our own, on loopback with a random password. It starts on first use, and again if it dies. */
export function privateServer(command: readonly [string, ...string[]], root: string): Connection {
  let current: Promise<Server> | undefined;
  const forget = () => {
    current = undefined;
  };
  const server = () => {
    current ??= startServer(command, root, forget);
    return current;
  };

  return {
    async call(method, params) {
      const [verb = '', template = ''] = ROUTES[method].split(' ');
      const path = template.replace(/\{(\w+)\}/g, (_, key) => encodeURIComponent(String(params[key])));
      const response = await request(await server(), path, {
        method: verb,
        body: verb === 'POST' ? JSON.stringify(params) : undefined,
      });
      return JSON.parse((await response.text()) || '{}').data;
    },

    async listen(onEvent, onLost) {
      const stop = new AbortController();
      const { body } = await request(await server(), '/api/event', { signal: stop.signal });
      const lines = createInterface({ input: Readable.from(body ?? []) });
      const lost = () => onLost(new EngineError('outage', 'The opencode server stopped in mid-turn.'));
      lines.on('line', (line) => line.startsWith('data:') && onEvent(JSON.parse(line.slice('data:'.length))));
      lines.on('error', lost).on('close', lost);
      return () => stop.abort();
    },

    async close() {
      await (await current?.catch(() => undefined))?.program.end();
    },
  };
}

async function startServer(command: readonly [string, ...string[]], root: string, onExit: () => void): Promise<Server> {
  const password = randomBytes(24).toString('hex');
  // With --stdio the server prints its address, keeps the password from its tools, and exits when we do.
  const program = startProgram([...command, 'serve', '--stdio', '--hostname', '127.0.0.1', '--port', '0'], {
    cwd: root,
    env: { OPENCODE_PASSWORD: password },
  });
  const { child } = program;
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-400);
  });
  child.once('exit', onExit);
  const timer = setTimeout(program.end, START_TIMEOUT_MS);
  const url = await new Promise<string | undefined>((resolve) => {
    createInterface({ input: child.stdout }).on(
      'line',
      (line) => line.startsWith('{"url"') && resolve(JSON.parse(line).url),
    );
    void child.then(() => resolve(undefined));
  });
  clearTimeout(timer);
  if (url) return { program, url, authorization: `Basic ${btoa(`opencode:${password}`)}` };
  throw new EngineError(
    'set-up',
    child.pid === undefined
      ? `Cannot find ${command[0]}. Install it with \`npm install -g @opencode/cli\`, or set engine.command in the config.`
      : `opencode did not start (${oneLine(stderr) || 'no message'}). Check that \`${command[0]} serve\` works.`,
  );
}

async function request({ url, authorization }: Server, path: string, init: RequestInit): Promise<Response> {
  const headers = { authorization, 'content-type': 'application/json' };
  const response = await fetch(url + path, { ...init, headers }).catch((error) => {
    throw new EngineError('outage', `The opencode server does not answer (${messageOf(error.cause ?? error)}).`);
  });
  if (!response.ok)
    throw new EngineError(
      'failed',
      `opencode refused ${path} with ${response.status}: ${oneLine(await response.text())}`,
    );
  return response;
}
