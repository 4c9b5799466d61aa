import * as z from 'zod';
import { Pack } from './packs.ts';

export const TIERS = ['very-low', 'low', 'medium', 'high', 'very-high'] as const;
export const Tier = z.enum(TIERS);
export type Tier = z.infer<typeof Tier>;

const word = z.string().min(1);
const argv = z.tuple([word], z.string());
const count = z.int().min(1);
const minutes = z
  .number()
  .positive()
  .max(24 * 60);
const dollars = z.number().min(0);

export const EngineConfig = z.discriminatedUnion('type', [
  z.strictObject({
    type: z.literal('opencode'),
    command: argv.optional().describe('The program to start, when it is not `opencode` on PATH.'),
  }),
  z.strictObject({
    type: z.literal('command'),
    command: argv.describe('A program that reads a prompt on stdin and replies on stdout.'),
  }),
]);
export type EngineConfig = z.infer<typeof EngineConfig>;

export const Config = z.strictObject({
  $schema: z.string().optional(),
  engine: EngineConfig.default({ type: 'opencode' }),
  tiers: z.partialRecord(Tier, word).default({}).describe('The model of each tier, as provider/model.'),
  agents: z
    .record(z.string(), word)
    .default({})
    .describe('The default agent or model of a role: writer, researcher, architect, planner, coder or reviewer.'),
  verify: z.array(word).optional().describe('Shell commands that must pass. Detected from the project when absent.'),
  browserCheck: word.optional().describe('A shell command that also must pass when a task changes a user interface.'),
  review: z
    .strictObject({
      threshold: z.number().min(0).max(100).default(90).describe('The lowest score that passes.'),
      maxRefinements: z.int().min(0).default(3).describe('Rounds of repair after the first.'),
    })
    .prefault({}),
  maxAttempts: count.default(3).describe('Tries for one step.'),
  budgetUsd: dollars.default(10).describe('Dollars for one run.'),
  maxTokens: count.default(5_000_000).describe('Stands in for the budget where a model reports no cost.'),
  web: z.boolean().default(true).describe("Whether architecture and research may use the engine's web tools."),
  timeouts: z
    .strictObject({
      stallMinutes: minutes.default(5).describe('A turn without progress.'),
      turnMinutes: minutes.default(40).describe('A whole turn.'),
      checkMinutes: minutes.default(10).describe('One check.'),
    })
    .prefault({}),
  digestTokens: z
    .strictObject({
      task: count.default(300),
      plan: count.default(400),
      architecture: count.default(400),
    })
    .prefault({})
    .describe('The size of a background document in a prompt.'),
  tools: z.array(word).default(['tasks']).describe('The tool sets that agents get in opencode.'),
  packs: z.array(Pack).default([]).describe('Agents and skills beyond the core. Each pack brings its tool sets.'),
  forge: z
    .strictObject({
      remote: word.default('origin').describe('The git remote on GitHub or GitLab.'),
      url: word.optional().describe("The repository's web address, where the remote's does not show it."),
      type: z.enum(['github', 'gitlab']).optional().describe("Needed where the host's name holds neither word."),
    })
    .prefault({}),
  tickets: z
    .strictObject({
      root: word.optional().describe('The ticket store. By default .opencode/tasks, or an existing .harness/tasks.'),
      project: word.optional().describe("The default ticket project. Else the only one, or the repository's name."),
    })
    .prefault({}),
  fleet: z
    .strictObject({
      enabled: z.boolean().default(false),
      concurrency: count.default(4).describe('Jobs at once.'),
      budgetUsd: dollars.default(25).describe('Dollars for one start of the fleet.'),
      maxTokens: count.default(15_000_000).describe('Stands in for the budget where a model reports no cost.'),
      maxJobs: count.default(50).describe('Jobs in one start of the fleet.'),
      maxFailuresInARow: count.default(4).describe('Blocked tickets in a row that end the fleet.'),
      maxSendBacks: z.int().min(0).default(3).describe('Failed verdicts that a ticket may recover from.'),
      permissionMinutes: z.number().min(0).default(5).describe('How long a permission request waits for a person.'),
      setup: z
        .string()
        .optional()
        .describe('A shell command that prepares a worktree. Detected from the lockfile when absent.'),
      copy: z
        .array(word)
        .default(['.env', '.env.local'])
        .describe('Untracked files to copy into each worktree. Never committed.'),
      worktrees: word
        .optional()
        .describe("The folder for worktrees, outside the checkout. By default under the user's state folder."),
    })
    .prefault({}),
});
export type Config = z.infer<typeof Config>;
