import type { Readable, Writable } from 'node:stream';
import { JSONRPCClient, JSONRPCServer, JSONRPCServerAndClient } from 'json-rpc-2.0';
import { splitLines } from '../../base/lines.ts';
import type { Access } from '../../engines/engine.ts';
import type { Attachment, Method } from '../../engines/opencode/protocol.ts';
import type { Notice } from '../../runs/notices.ts';

// What the plugin, inside opencode, and the bridge, a Node process, say to each other: JSON-RPC, one message a line.

/** What Lemnos adds to opencode. */
export interface Manifest {
  commands: { name: string; description: string }[];
  agents: {
    name: string;
    description: string;
    instructions: string;
    access: Access;
    mode: 'all' | 'subagent';
    model?: string;
  }[];
  /** A skill that is not `listed` can be asked for by name, and costs other requests nothing. */
  skills: { name: string; description: string; path: string; content: string; listed: boolean }[];
  tools: { name: string; description: string; input: Record<string, unknown> }[];
  /** The tools that are held back until the ticket store's folder exists. */
  ticketTools?: { names: string[]; store: string };
  /** The system prompt that read-only agents share in a workflow. */
  sharedSystem: string;
}

export interface CommandReply {
  text: string;
  /** True for bad usage, when nothing was done. */
  refused: boolean;
}

export interface Invocation {
  name: string;
  text: string;
  sessionID: string;
  /** The files that were pasted into the command. */
  files?: Attachment[];
  /** True when the command was typed in opencode v1. */
  v1?: boolean;
}

/** A dialog of questions, as opencode's API takes it. */
export interface Form {
  id: string;
  title: string;
  metadata: object;
  fields: { key: string }[];
}

export interface OpencodeCall {
  method: Method;
  params: Record<string, unknown>;
}

export interface BridgeMethods {
  manifest(params: object): Manifest;
  command(params: Invocation): CommandReply;
  tool(params: { name: string; input: unknown }): string;
  event(event: object): void;
  stop(params: object): void;
}

export interface PluginMethods {
  opencode(call: OpencodeCall): unknown;
  progress(params: { lines: string[] }): void;
  notice(notice: Notice): void;
  /** Has the TUI open a dialog, or close the one of which only the id is given. */
  dialog(form: Form | Pick<Form, 'id'>): void;
  /** Whether a TUI shows this session, so that someone can answer a permission request. */
  watched(params: object): boolean;
}

type Signatures<Methods> = { [Name in keyof Methods]: (params: never) => unknown };

export type Handlers<Methods extends Signatures<Methods>> = {
  [Name in keyof Methods]: (
    params: Parameters<Methods[Name]>[0],
  ) => ReturnType<Methods[Name]> | Promise<ReturnType<Methods[Name]>>;
};

export interface Channel<Theirs extends Signatures<Theirs>> {
  request<Name extends keyof Theirs & string>(
    method: Name,
    params: Parameters<Theirs[Name]>[0],
  ): Promise<ReturnType<Theirs[Name]>>;
  notify<Name extends keyof Theirs & string>(method: Name, params: Parameters<Theirs[Name]>[0]): void;
  /** Resolves when the other side has gone. */
  closed: Promise<void>;
}

export function openChannel<Theirs extends Signatures<Theirs>>(
  input: Readable,
  output: Writable,
  handlers: Record<string, (params: never) => unknown>,
): Channel<Theirs> {
  const GONE = 'The pipe between opencode and Lemnos closed.';
  let open = true;
  const send = (message: unknown) => {
    if (!open) throw new Error(GONE);
    output.write(`${JSON.stringify(message)}\n`);
  };
  // Errors go back to the caller. Logging them too would scribble over the TUI.
  const quiet = { errorListener() {} };
  const peer = new JSONRPCServerAndClient(new JSONRPCServer(quiet), new JSONRPCClient(send), quiet);
  for (const [name, handler] of Object.entries(handlers)) peer.addMethod(name, (params) => handler(params as never));

  output.on('error', () => {});
  input.setEncoding('utf8').on(
    'data',
    splitLines((line) => peer.receiveAndSend(JSON.parse(line)).catch(() => {})),
  );
  const closed = new Promise<void>((resolve) => {
    input.on('end', () => {
      open = false;
      peer.rejectAllPendingRequests(GONE);
      resolve();
    });
  });
  return {
    request: async (method, params) => peer.request(method, params),
    notify: (method, params) => peer.notify(method, params),
    closed,
  };
}
