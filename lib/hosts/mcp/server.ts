import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ErrorCode,
  ListToolsRequestSchema,
  McpError,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { shellMessageOf } from '../../base/errors.ts';
import { packageVersion } from '../../base/package.ts';
import { createContext } from '../../operations/context.ts';
import { inputSchema, type Operation, parseInput, runOperation } from '../../operations/operation.ts';

export interface McpOptions {
  /** The project that the tools work on. */
  directory: string;
  /** Receives the warnings, which the client also gets, after the result. */
  warn?(message: string): void;
}

/** Offers `operations` as tools. Connect the result to a transport. */
export function createMcpServer(operations: Operation[], { directory, warn }: McpOptions): Server {
  const tools = operations.filter(({ terminalOnly }) => !terminalOnly);
  // This is the SDK's low-level server, because the high-level one reports malformed arguments as a tool's result.
  const server = new Server({ name: 'lemnos', version: packageVersion() }, { capabilities: { tools: {} } });

  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.map(describeTool) }));

  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal }): Promise<CallToolResult> => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(ErrorCode.InvalidParams, `There is no tool ${params.name}.`);

    const warnings = new Set<string>();
    // Each call gets a new context, so that a changed config applies at once.
    const context = createContext({ directory, signal, detach: true, warn: (message) => warnings.add(message) });
    const input = validInput(tool, params.arguments, context.warn);
    const reply = (text: string) => [text, ...[...warnings].map((message) => `warning: ${message}`)].map(textBlock);
    try {
      const output = await runOperation(tool, input, context);
      return {
        content: reply(JSON.stringify(output ?? null, null, 2)),
        isError: tool.exitCodeIsError && tool.exitCode?.(output) !== 0,
      };
    } catch (failure) {
      return { content: reply(shellMessageOf(failure)), isError: true };
    } finally {
      for (const message of warnings) warn?.(message);
    }
  });
  return server;
}

function validInput(tool: Operation, given: unknown, warn: (message: string) => void) {
  try {
    return parseInput(tool, given ?? {}, warn);
  } catch (error) {
    throw new McpError(ErrorCode.InvalidParams, `${tool.name}: ${shellMessageOf(error)}`);
  }
}

function describeTool(operation: Operation): Tool {
  const { name, description } = operation;
  return { name, description, inputSchema: inputSchema(operation) as Tool['inputSchema'] };
}

function textBlock(text: string) {
  return { type: 'text', text } as const;
}
