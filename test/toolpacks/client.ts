import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { builtFile } from '../../lib/base/package.ts';

/** Starts `lemnos mcp`. The function it returns gives a tool's JSON, or `{ error }` when the tool refuses. */
export async function toolsOf(box, toolset) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [builtFile('lemnos.cjs'), 'mcp', '--tools', toolset];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: box.root, env: box.env }));
  onTestFinished(() => client.close());
  return async (name, input = {}) => {
    const { content } = await client.callTool({ name, arguments: input }, undefined, { timeout: 180_000 });
    const [{ text }] = content;
    return text.startsWith('{') ? JSON.parse(text) : { error: text };
  };
}
