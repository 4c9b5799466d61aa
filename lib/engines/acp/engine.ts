import type { Price } from '../../base/config-schema.ts';
import type { Command } from '../../base/processes.ts';
import { findProgram } from '../../sandbox/paths.ts';
import type { Engine } from '../engine.ts';
import { cannotStart } from '../programs.ts';
import type { SessionTotals } from './usage.ts';

/** An agent that speaks the Agent Client Protocol, as one process for each turn. */
export function acpEngine(command: Command, root: string, prices: Record<string, Price>): Engine {
  const totalsBySession = new Map<string, SessionTotals>();
  return {
    async catalog() {
      // The program is looked for and not started, which would be outside the sandbox. Windows has more ways to find one.
      if (process.platform !== 'win32' && !findProgram(command[0], root)) throw cannotStart(command, 'ENOENT');
      return { agents: [], models: undefined, ownModelNames: true };
    },
    close: async () => {},
    async run(turn) {
      // Loaded late, because the SDK's schemas would slow the start of every run on another engine.
      const { takeTurn } = await import('./turn.ts');
      return takeTurn({ command, prices, totalsBySession }, turn);
    },
  };
}
