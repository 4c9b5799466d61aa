import type { Price } from '../../base/config-schema.ts';
import { type Command, startProgram } from '../../base/processes.ts';
import type { Engine } from '../engine.ts';
import { cannotStart } from './failure.ts';
import type { SessionTotals } from './usage.ts';

/** An agent that speaks the Agent Client Protocol, as one process for each turn. */
export function acpEngine(command: Command, root: string, prices: Record<string, Price>): Engine {
  const totalsBySession = new Map<string, SessionTotals>();
  return {
    async catalog() {
      // Agents take seconds to get ready, so this only finds out whether the program is there.
      const program = startProgram(command, { cwd: root });
      await program.end();
      const { startError } = await program.finished;
      if (startError) throw cannotStart(command, startError);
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
