import * as z from 'zod';

// The part of opencode v2's API that Lemnos uses. Its plugin context and its HTTP server take the same calls,
// and v1 is translated to them.

export type Method =
  | 'agent.list'
  | 'model.list'
  | 'session.create'
  | 'session.prompt'
  | 'session.get'
  | 'session.context'
  | 'session.interrupt'
  | 'session.wait'
  | 'shell.remove'
  | 'permission.reply';

/** v1 has no background shells, and its interrupt does its own waiting. */
export type V1Method = Exclude<Method, 'session.wait' | 'shell.remove'>;

/** A connection to a running opencode. */
export interface Connection {
  call(method: Method, params: Record<string, unknown>): Promise<unknown>;
  /** Resolves, once events are flowing, to a function that stops them. */
  listen(onEvent: (event: unknown) => void, onLost: (error: Error) => void): Promise<() => void>;
  /** Unloads a directory, with its MCP servers. Absent when the server is the user's. */
  release?(directory: string): Promise<void>;
  /** Ends the server with all of its agents; the next call starts another. Absent when the server is the user's. */
  kill?(): Promise<void>;
  close(): Promise<void>;
}

export const ModelRef = z.object({ providerID: z.string(), id: z.string(), variant: z.string().optional() });
export type ModelRef = z.infer<typeof ModelRef>;

export const Rule = z.object({ action: z.string(), resource: z.string(), effect: z.enum(['allow', 'ask', 'deny']) });
export type Rule = z.infer<typeof Rule>;

export const AgentList = z.array(
  z.object({ id: z.string(), hidden: z.boolean(), model: ModelRef.optional(), permissions: z.array(Rule) }),
);

export const ModelList = z.array(z.object({ providerID: z.string(), id: z.string(), enabled: z.boolean() }));

export const Failure = z.object({
  type: z.string(),
  message: z.string(),
  status: z.number().optional(),
  retryAfterMs: z.number().optional(),
  response: z.object({ body: z.string().optional() }).optional().catch(undefined),
});
export type Failure = z.infer<typeof Failure>;

const Tokens = z.object({
  input: z.number(),
  output: z.number(),
  reasoning: z.number(),
  cache: z.object({ write: z.number() }),
});

export const Spend = z.object({ cost: z.number(), tokens: Tokens });
export type Spend = z.infer<typeof Spend>;

export const Session = Spend.extend({ id: z.string(), model: ModelRef.optional() });
export type Session = z.infer<typeof Session>;

const Content = z.array(z.looseObject({ type: z.string(), text: z.string().optional() }));

export const ToolResult = z.object({ content: Content.optional(), error: Failure.optional() }).catch({});

/** A tool's result, when the tool goes on in the background as a shell or a subagent. */
export const JobStarted = z.object({
  metadata: z.object({
    status: z.literal('running'),
    shellID: z.string().optional(),
    sessionID: z.string().optional(),
  }),
});

/** The message that tells an agent of a background job's end, and wakes it. */
export const JobEnded = z.object({
  item: z.object({
    payload: z.object({ metadata: z.object({ shellID: z.string().optional(), childID: z.string().optional() }) }),
  }),
});

/** A file in a prompt: its content in base64, or its `data:` or `file:` address. */
export const Attachment = z.object({
  data: z.string().optional(),
  uri: z.string().optional(),
  mention: z.object({ text: z.string() }).optional(),
});
export type Attachment = z.infer<typeof Attachment>;

export const Messages = z.array(
  z.object({
    type: z.string(),
    text: z.string().optional(),
    summary: z.string().optional(),
    files: z.array(Attachment).optional(),
    content: Content.optional(),
    finish: z.string().optional(),
    error: Failure.optional(),
  }),
);
export type Message = z.infer<typeof Messages>[number];

/** Any event that concerns a session. The rest of `data` depends on `type`. */
export const SessionEvent = z.object({ type: z.string(), data: z.looseObject({ sessionID: z.string() }) });
export type SessionEvent = z.infer<typeof SessionEvent>;

export const RetryScheduled = z.object({ error: Failure, at: z.number().optional() });
export type RetryScheduled = z.infer<typeof RetryScheduled>;

export const PermissionAsked = z.object({
  id: z.string(),
  sessionID: z.string(),
  action: z.string(),
  resources: z.array(z.string()),
});
export type PermissionAsked = z.infer<typeof PermissionAsked>;

/** What an assistant message said, without its reasoning and tool calls. */
export function spokenText({ content = [] }: Pick<Message, 'content'>): string {
  return content.flatMap(({ type, text }) => (type === 'text' ? (text ?? []) : [])).join('\n');
}
