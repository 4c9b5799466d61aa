import type { Operation } from './operation.ts';

export interface Toolset {
  /** The word after `lemnos` that its commands share, if they share one. */
  group?: { word: string; description: string };
  /** Loaded on demand, so that a ticket command does not pay for the fleet's imports. */
  load(): Promise<{ operations: Operation[] }>;
}

export const toolsets: Record<string, Toolset> = {
  tasks: {
    group: { word: 'ticket', description: 'Create, find and move tickets.' },
    load: () => import('./tickets/index.ts'),
  },
};

export async function loadOperations(sets: Toolset[] = Object.values(toolsets)): Promise<Operation[]> {
  const modules = await Promise.all(sets.map((set) => set.load()));
  return modules.flatMap(({ operations }) => operations);
}
