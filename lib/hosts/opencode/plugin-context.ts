import type { Attachment, Rule } from '../../engines/opencode/protocol.ts';

// The parts of opencode v2's plugin API that Lemnos uses. Its own types would bring 170 MB of packages with them.

type Call = (params: object) => Promise<unknown>;
type Hook<Name, Event> = (
  name: Name,
  handler: (event: Event & { sessionID: string }) => Promise<void>,
) => Promise<unknown>;
type Transform<Editor> = (edit: (editor: Editor) => void) => Promise<unknown>;

export interface AgentDraft {
  description?: string;
  system?: string;
  mode: 'primary' | 'subagent' | 'all';
  permissions: Rule[];
}

interface TextPart {
  type: string;
  text?: string;
}

/** A request on its way to the model. A hook may change it. */
export interface ModelRequest {
  system: TextPart[];
  messages: { role: string; content: TextPart[] }[];
  tools: Record<string, unknown>;
}

export interface PluginContext {
  location: { directory: string };
  event: { subscribe(options: { signal: AbortSignal }): AsyncIterable<{ type: string }> };
  session: Record<'prompt' | 'interrupt' | 'wait' | 'move' | 'synthetic', Call> & {
    create(params: object): Promise<{ id: string }>;
    get(params: object): Promise<{ parentID?: string; metadata?: { lemnos?: unknown } }>;
    context(params: object): Promise<{ type: string; metadata?: { notice?: unknown } }[]>;
    /** Runs before each request to the model. */
    hook: Hook<'context', ModelRequest>;
  };
  permission: Record<'reply' | 'assert', Call> & {
    hook: Hook<'evaluate', { metadata?: Record<string, unknown>; effect: Rule['effect'] }>;
  };
  model: { list(): Promise<{ data: { providerID: string; id: string; enabled: boolean }[] }> };
  agent: {
    list(params: object): Promise<{ data: unknown }>;
    transform: Transform<{ get(id: string): unknown; update(id: string, change: (agent: AgentDraft) => void): void }>;
  };
  skill: { transform: Transform<{ get(id: string): unknown; add(skill: object): void }> };
  command: {
    transform: Transform<{
      add(command: {
        name: string;
        description: string;
        execute(invocation: { sessionID: string; prompt: { text: string; files?: Attachment[] } }): Promise<void>;
      }): void;
    }>;
  };
  shell: {
    hook(
      name: 'create.before',
      handler: (start: { command: string; shell: string; env: Record<string, string | undefined> }) => Promise<void>,
    ): Promise<unknown>;
  };
  tool: {
    hook: Hook<'execute.before', { tool: string; input?: Record<string, unknown> }>;
    transform: Transform<{
      add(tool: {
        name: string;
        description: string;
        input: object;
        options: { codemode: boolean };
        execute(input: unknown, call: { signal: AbortSignal }): Promise<{ content: string }>;
      }): void;
    }>;
  };
  rpc: {
    register(
      definition: object,
      handlers: Record<string, (input: { sessionID: string }) => Promise<object>>,
    ): Promise<{ events: { emit(name: string, data: object): Promise<void> } }>;
  };
}

const object = { type: 'object' };

/** How the plugin's server half and its TUI half talk. */
export const TUI_RPC = {
  id: 'lemnos',
  methods: { stop: { input: object, output: object }, watch: { input: object, output: object } },
  events: { progress: { schema: object }, notice: { schema: object }, dialog: { schema: object } },
};
