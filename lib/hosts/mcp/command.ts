import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import { defineOperation } from '../../operations/operation.ts';
import { loadOperations, type Toolset, toolsets } from '../../operations/table.ts';

const DEFAULT_TOOLSETS = ['tasks', 'workflow', 'fleet', 'delegation'];

export const mcpCommand = defineOperation({
  name: 'mcp',
  command: 'mcp',
  description: 'Serve the tools to an MCP client over stdio.',
  input: z.object({
    tools: z
      .array(z.string())
      .optional()
      .meta({ uniqueItems: true, description: `Tool sets, by default ${DEFAULT_TOOLSETS.join(',')}` }),
  }),
  terminalOnly: true,
  async handler({ tools }, context) {
    const operations = await loadOperations(chooseToolsets(tools));
    const { serveStdio } = await import('./stdio.ts');
    return { pipeBroke: !(await serveStdio(operations, context)) };
  },
  present: () => '',
  exitCode: ({ pipeBroke }) => (pipeBroke ? 1 : 0),
});

export function chooseToolsets(names?: string[]): Toolset[] {
  const known = Object.keys(toolsets);
  const unknown = names?.find((name) => !known.includes(name));
  if (unknown)
    throw new UsageError('no-toolset', `There is no tool set "${unknown}". Choose from ${known.join(', ')}.`);
  return Object.entries(toolsets).flatMap(([name, set]) => ((names ?? DEFAULT_TOOLSETS).includes(name) ? set : []));
}
