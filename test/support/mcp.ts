import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { onTestFinished } from 'vitest';
import { builtFile } from '../../lib/base/package.ts';
import type { Sandbox } from './sandbox.ts';

/** The official client on `lemnos mcp`. `call` gives a tool's JSON, and throws the text of a refusal. */
export async function connectMcp(box: Sandbox, tools?: string) {
  const client = new Client({ name: 'test', version: '1' });
  const args = [builtFile('lemnos.cjs'), 'mcp', ...(tools ? ['--tools', tools] : [])];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, cwd: box.root, env: box.env, stderr: 'ignore' }),
  );
  onTestFinished(() => client.close());

  async function call(name: string, input: object = {}) {
    const { content } = await client.callTool({ name, arguments: { ...input } }, undefined, { timeout: 180_000 });
    const [{ text }] = content as { text: string }[];
    try {
      return JSON.parse(text);
    } catch {
      throw new Error(text);
    }
  }
  return { client, call };
}
