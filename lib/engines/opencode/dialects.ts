import { freePort } from '../../base/free-port.ts';
import type { Connection, Method, V1Method } from './protocol.ts';
import { fromV1 } from './v1/connection.ts';

/** How to start and address one major version of `opencode serve`. */
export interface Dialect {
  serve: string[];
  port(): Promise<number>;
  environment(password: string): Record<string, string>;
  /** The key of its config that lists plugins. */
  plugins: string;
  routes: Record<V1Method, string> & Partial<Record<Method, string>>;
  release: string;
  events: string;
  unwrap(response: { data?: unknown }): unknown;
  translate(connection: Connection): Connection;
}

const V2: Dialect = {
  // With --stdio the server keeps the password from its tools, and exits when we do.
  serve: ['serve', '--stdio'],
  port: async () => 0,
  environment: (password) => ({ OPENCODE_PASSWORD: password }),
  plugins: 'plugins',
  routes: {
    'agent.list': 'GET /api/agent?location[directory]={directory}',
    'model.list': 'GET /api/model?location[directory]={directory}',
    'session.create': 'POST /api/session',
    'session.prompt': 'POST /api/session/{sessionID}/prompt',
    'session.get': 'GET /api/session/{sessionID}',
    'session.context': 'GET /api/session/{sessionID}/context',
    'session.interrupt': 'POST /api/session/{sessionID}/interrupt',
    'session.wait': 'POST /api/experimental/session/{sessionID}/wait',
    'shell.remove': 'DELETE /api/shell/{shellID}?location[directory]={directory}',
    'permission.reply': 'POST /api/session/{sessionID}/permission/{requestID}/reply',
  },
  release: 'DELETE /api/debug/location?location[directory]={directory}',
  events: '/api/event',
  unwrap: ({ data }) => data,
  translate: (connection) => connection,
};

const V1: Dialect = {
  serve: ['serve'],
  // v1 reads 0 as 4096, where fetch may still hold a dead connection to the server before.
  port: freePort,
  environment: (password) => ({ OPENCODE_SERVER_USERNAME: 'opencode', OPENCODE_SERVER_PASSWORD: password }),
  plugins: 'plugin',
  routes: {
    'agent.list': 'GET /agent?directory={directory}',
    'model.list': 'GET /config/providers?directory={directory}',
    'session.create': 'POST /session?directory={directory}',
    'session.prompt': 'POST /session/{sessionID}/prompt_async?directory={directory}',
    'session.get': 'GET /session/{sessionID}?directory={directory}',
    'session.context': 'GET /session/{sessionID}/message?directory={directory}',
    'session.interrupt': 'POST /session/{sessionID}/abort?directory={directory}',
    'permission.reply': 'POST /permission/{requestID}/reply?directory={directory}',
  },
  release: 'POST /instance/dispose?directory={directory}',
  events: '/global/event',
  unwrap: (response) => response,
  translate: fromV1,
};

export function isV1(version: string | null | undefined): boolean {
  return version?.startsWith('1.') ?? false;
}

export function dialectOf(version: string): Dialect {
  return isV1(version) ? V1 : V2;
}
