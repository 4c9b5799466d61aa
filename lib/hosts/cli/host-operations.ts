import type { Operation } from '../../operations/operation.ts';
import { dashboardCommand } from '../dashboard/command.ts';
import { mcpCommand } from '../mcp/command.ts';

/** Commands that start another host. They stand here because the operations table cannot import its own hosts. */
export const hostOperations: Operation[] = [mcpCommand, dashboardCommand];
