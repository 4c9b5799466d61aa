import type { Rule } from '../../engines/opencode/protocol.ts';

// The parts of opencode v1's plugin API that Lemnos uses.

export interface V1Request {
  path?: object;
  query?: object;
  body?: object;
}

type Call<Data = unknown> = (request: V1Request) => Promise<{ data?: Data; error?: unknown }>;

export interface V1Input {
  directory: string;
  client: {
    app: { agents: Call };
    config: { providers: Call<{ providers: { id: string; models: object }[] }> };
    session: Record<'prompt' | 'promptAsync' | 'messages' | 'abort', Call> &
      Record<'create' | 'get', Call<{ id: string; agent?: string; parentID?: string }>>;
    tui: { showToast: Call };
    postSessionIdPermissionsPermissionId: Call;
  };
}

export interface V1Config {
  command?: Record<string, object>;
  agent?: Record<string, object>;
  skills?: { paths?: string[] };
  permission?: Record<string, Rule['effect'] | Record<string, Rule['effect']>>;
}
