import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { EventSourceParserStream } from 'eventsource-parser/stream';
import { startTimer } from '../../base/clock.ts';
import { messageOf } from '../../base/errors.ts';
import { type Command, type Program, startProgram } from '../../base/processes.ts';
import { oneLine } from '../../base/text.ts';
import { EngineError } from '../engine.ts';
import { requireVersion } from '../programs.ts';
import { type Dialect, dialectOf } from './dialects.ts';
import type { Connection } from './protocol.ts';
import { withSandboxHooks } from './sandbox.ts';

const START_TIMEOUT_MS = 60_000;
/** A server that is still starting takes five seconds to refuse each request. */
const MAX_TRIES_WHILE_STARTING = 20;

interface Server {
  program: Program;
  url: string;
  authorization: string;
}

/** An `opencode serve` of our own, v1 or v2. It starts on first use. */
export function privateServer(command: Command, root: string, confines = false): Connection {
  let opened: Promise<Connection> | undefined;
  const connection = () => {
    opened ??= requireVersion('opencode', command, root).then((version) => {
      const dialect = confines ? withSandboxHooks(dialectOf(version)) : dialectOf(version);
      return dialect.translate(connect(command, root, dialect));
    });
    return opened;
  };
  const close = async () => (await opened?.catch(() => undefined))?.close();
  return {
    call: async (method, params) => (await connection()).call(method, params),
    listen: async (onEvent, onLost) => (await connection()).listen(onEvent, onLost),
    release: async (directory) => (await opened)?.release?.(directory),
    kill: close,
    close,
  };
}

/** Starts the server again whenever it has died. */
function connect(command: Command, root: string, dialect: Dialect): Connection {
  let current: Promise<Server> | undefined;
  const server = () => {
    current ??= startServer(command, root, dialect, () => {
      current = undefined;
    });
    return current;
  };

  async function send(route: string | undefined, params: Record<string, unknown>): Promise<unknown> {
    const [verb = '', template = ''] = route?.split(' ') ?? [];
    const path = template.replace(/\{(\w+)\}/g, (_, key) => encodeURIComponent(String(params[key])));
    const body = verb === 'POST' ? JSON.stringify(params.body ?? params) : undefined;
    const text = await (await request(await server(), path, { method: verb, body })).text().catch(unanswered);
    return dialect.unwrap(JSON.parse(text || '{}'));
  }

  return {
    call: (method, params) => send(dialect.routes[method], params),

    async release(directory) {
      if (current) await send(dialect.release, { directory });
    },

    async listen(onEvent, onLost) {
      const stop = new AbortController();
      const response = await request(await server(), dialect.events, { signal: stop.signal });
      const lost = () => onLost(new EngineError('outage', 'The opencode server stopped in mid-turn.'));
      readEvents(response, onEvent).then(lost, lost);
      return () => stop.abort();
    },

    async close() {
      await (await current?.catch(() => undefined))?.program.end();
    },
  };
}

/** Starts `opencode serve` on loopback, with a random password. */
async function startServer(command: Command, root: string, dialect: Dialect, onExit: () => void): Promise<Server> {
  const password = randomBytes(24).toString('hex');
  const port = String(await dialect.port());
  const program = startProgram([...command, ...dialect.serve, '--hostname', '127.0.0.1', '--port', port], {
    cwd: root,
    env: dialect.environment(password),
  });
  const { child } = program;
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-400);
  });
  child.once('exit', onExit);
  const timer = startTimer(START_TIMEOUT_MS, program.end);
  const url = await new Promise<string | undefined>((resolve) => {
    createInterface({ input: child.stdout }).on('line', (line) => {
      const address = /http:\/\/127\.0\.0\.1:\d+/.exec(line);
      if (address) resolve(address[0]);
    });
    void program.finished.then(() => resolve(undefined));
  });
  timer.cancel();
  if (url) return { program, url, authorization: `Basic ${btoa(`opencode:${password}`)}` };
  throw new EngineError(
    'set-up',
    `opencode did not start (${oneLine(stderr) || 'no message'}). Check that \`${command[0]} serve\` works.`,
  );
}

async function readEvents({ body }: Response, onEvent: (event: unknown) => void): Promise<void> {
  const events = body?.pipeThrough(new TextDecoderStream()).pipeThrough(new EventSourceParserStream());
  for await (const { data } of events ?? []) onEvent(JSON.parse(data));
}

async function request(server: Server, path: string, init: RequestInit, tries = 1): Promise<Response> {
  const { url, authorization } = server;
  const headers = { authorization, 'content-type': 'application/json' };
  const response = await fetch(url + path, { ...init, headers }).catch(unanswered);
  if (response.ok) return response;
  // On a busy machine, opencode answers 503 until its plugins have started.
  if (response.status === 503 && tries < MAX_TRIES_WHILE_STARTING) {
    await response.body?.cancel();
    await sleep(1000);
    return request(server, path, init, tries + 1);
  }
  throw new EngineError(
    response.status === 503 ? 'outage' : 'failed',
    `opencode refused ${path} with ${response.status}: ${oneLine(await response.text())}`,
  );
}

function unanswered(error: Error): never {
  throw new EngineError('outage', `The opencode server does not answer (${messageOf(error.cause ?? error)}).`);
}
