import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import type { Operation } from '../../operations/operation.ts';
import { createMcpServer } from '../mcp/server.ts';

/** MCP over Streamable HTTP, without sessions: the tools keep no state, so a client also survives a restart. */
export async function answerMcp(request: Request, tools: Operation[], directory: string): Promise<Response> {
  if (request.method !== 'POST') return new Response(null, { status: 405, headers: { allow: 'POST' } });
  const server = createMcpServer(tools, { directory });
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  request.signal.addEventListener('abort', () => server.close());
  return transport.handleRequest(request).finally(() => server.close());
}
