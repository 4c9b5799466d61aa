import { UsageError } from '../base/errors.ts';
import type { ToolsetName } from '../base/packs.ts';
import { type Context, type Operation, parseInput, runOperation } from './operation.ts';

export interface Toolset {
  /** The word after `lemnos` that its commands share, if they share one. */
  group?: {
    word: string;
    description: string;
    /** The verbs of daily use, which are all that the bare word lists. */
    daily?: string[];
  };
  /** Imports the operations on demand, so that a ticket command does not pay for the fleet's imports. */
  load(): Promise<{ operations: Operation[] }>;
}

export const toolsets: Record<ToolsetName, Toolset> = {
  workflow: { load: () => import('./workflow/index.ts') },
  auto: { load: () => import('./fleet/auto-run.ts') },
  worker: { load: () => import('./fleet/temporal.ts') },
  setup: { load: () => import('./setup/index.ts') },
  tasks: {
    group: { word: 'ticket', description: 'Create, find and move tickets.' },
    load: () => import('./tickets/index.ts'),
  },
  mapping: { load: () => import('./tickets/to-tickets.ts') },
  fleet: {
    group: {
      word: 'fleet',
      description: 'Work through tickets unattended, in git worktrees.',
      daily: ['enable', 'run', 'status', 'stop', 'accept'],
    },
    load: () => import('./fleet/index.ts'),
  },
  ui: {
    group: { word: 'ui', description: 'What the dashboard reads and writes, as JSON.' },
    load: () => import('./dashboard/index.ts'),
  },
  delegation: { load: () => import('./delegation/index.ts') },
  cpp: {
    group: { word: 'cpp', description: 'Configure, build, test, debug and lint C++.' },
    load: () => import('./cpp.ts'),
  },
  graphics: {
    group: { word: 'graphics', description: 'Compare renders, take screenshots and inspect frames.' },
    load: () => import('./graphics.ts'),
  },
  code: {
    group: { word: 'code', description: 'Map a repository, its imports and its licences.' },
    load: () => import('./code.ts'),
  },
  models: {
    group: { word: 'models', description: 'Compare models by price and quality.' },
    load: () => import('./models.ts'),
  },
  forge: {
    group: { word: 'forge', description: 'Import issues from GitHub or GitLab, report back, and open a pull request.' },
    load: () => import('./forges.ts'),
  },
};

export async function loadOperations(sets: Toolset[] = Object.values(toolsets)): Promise<Operation[]> {
  const modules = await Promise.all(sets.map((set) => set.load()));
  return modules.flatMap(({ operations }) => operations);
}

/** Runs the operation of that name, once its input is valid. */
export async function callOperation(name: string, input: unknown, context: Context): Promise<unknown> {
  const operation = (await loadOperations()).find((candidate) => candidate.name === name);
  if (!operation)
    throw new UsageError('unknown-operation', `There is no operation called "${name}". loadOperations() lists them.`);
  return runOperation(operation, parseInput(operation, input, context.warn), context);
}
