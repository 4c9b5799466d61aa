import * as z from 'zod';
import { defineOperation } from '../../operations/operation.ts';
import { chooseToolsets } from '../mcp/command.ts';

export const dashboardCommand = defineOperation({
  name: 'dashboard',
  command: 'dashboard',
  description: 'Serve the live dashboard, the HTTP API, and MCP over HTTP.',
  input: z.object({
    port: z.int().min(0).max(65_535).optional().describe('by default 4747, or the next free one; 0 for any'),
    host: z.string().min(1).default('127.0.0.1').describe('the address to listen on'),
    allow_host: z.array(z.string()).optional().meta({ uniqueItems: true, description: 'other names to answer to' }),
    tools: z.array(z.string()).optional().meta({ uniqueItems: true, description: 'the tool sets offered over MCP' }),
  }),
  terminalOnly: true,
  async handler({ port, host, allow_host = [], tools }, context) {
    const mcpToolsets = chooseToolsets(tools);
    const { serveDashboard } = await import('./serve.ts');
    return serveDashboard({ port, host, otherNames: allow_host, mcpToolsets }, context);
  },
  present: ({ link }) => `Dashboard: ${link}\nCtrl-C ends it. Runs and the fleet go on.`,
});
