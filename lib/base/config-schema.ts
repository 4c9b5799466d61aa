import * as z from 'zod';
import { Pack, ToolsetName } from './packs.ts';
import { SandboxConfig } from './sandbox-settings.ts';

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
const inOrder = z.union([word, z.array(word).min(1)]);
const program = (name: string) => argv.optional().describe(`The program to start, when it is not \`${name}\` on PATH.`);

const Price = z.strictObject({ input: dollars, cachedInput: dollars.optional(), output: dollars });
export type Price = z.infer<typeof Price>;
const prices = z.record(word, Price).optional().describe('Dollars per million tokens, by model. "*" stands for any.');

const LENSES = ['correctness', 'tests', 'security', 'conventions', 'scope'] as const;

const Panel = z
  .strictObject({
    lenses: z.array(z.enum(LENSES)).min(1).describe('One reviewer for each.'),
    approvals: count.optional().describe('How many must pass the work. All of them when absent.'),
  })
  .refine(({ lenses }) => new Set(lenses).size === lenses.length, 'A lens is listed twice')
  .refine(({ lenses, approvals = 0 }) => approvals <= lenses.length, 'There are more approvals than lenses');

const ReportingCheck = z.strictObject({
  command: word,
  report: word.optional().describe('The JUnit XML or TAP file that the command writes, or a glob for several.'),
});

/** A path on the served app. It cannot name another host, as `//host` and `/\host` would. */
export const SitePath = z
  .string()
  .max(300)
  .refine((path) => /^\/(?![/\\])\S*$/.test(path), 'Give a path such as /login');

const BrowserConfig = z.strictObject({
  serve: word.describe('A shell command that serves the app from its source, on the port in $PORT or {port}.'),
  pages: z.array(SitePath).min(1).max(10).default(['/']).describe("The pages to open, besides the coder's path."),
  startSeconds: z.number().positive().max(3600).default(60).describe('How long the app may take to listen.'),
  ignore: z.array(word).default([]).describe('A console error or failed load that holds one of these texts is none.'),
  allowOrigins: z
    .array(z.url({ protocol: /^https?$/, error: 'Give an origin such as https://cdn.example.com' }))
    .default([])
    .describe("The origins that pages may reach, besides the app's own."),
  executable: word.optional().describe('The path of Chromium or Chrome, when it is not found.'),
});
export type BrowserConfig = z.infer<typeof BrowserConfig>;

export const EngineConfig = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('opencode'), command: program('opencode') }),
  z.strictObject({ type: z.literal('claude'), command: program('claude') }),
  z.strictObject({ type: z.literal('codex'), command: program('codex'), prices }),
  z.strictObject({
    type: z.literal('acp'),
    command: argv.describe('A program that speaks the Agent Client Protocol on stdin and stdout.'),
    prices,
  }),
  z.strictObject({
    type: z.literal('command'),
    command: argv.describe('A program that reads a prompt on stdin and replies on stdout.'),
  }),
]);
export type EngineConfig = z.infer<typeof EngineConfig>;

const TemporalConfig = z.strictObject({
  address: word.optional().describe('The server, as host:port. With it, jobs and checks of merges go to workers.'),
  remote: word.optional().describe('The git remote that code and documents travel through.'),
  namespace: word.default('default'),
  queue: word.default('lemnos').describe("The workers' task queue. Each repository needs its own."),
  tls: z
    .union([
      z.boolean(),
      z.strictObject({
        ca: word.optional(),
        serverName: word.optional(),
        client: z.strictObject({ cert: word, key: word }).optional(),
      }),
    ])
    .optional()
    .describe('`true`, or the paths of PEM files. On by default when TEMPORAL_API_KEY is set.'),
  heartbeatSeconds: z.number().min(3).default(30).describe('The silence after which a job goes to another worker.'),
  waitMinutes: minutes.min(0.5).default(10).describe('How long a worker waits for a coordinator that has gone.'),
});

export const Config = z.strictObject({
  $schema: z.string().optional(),
  engine: EngineConfig.default({ type: 'opencode' }),
  engines: z
    .record(z.string().regex(/^[\w-]+$/), EngineConfig)
    .default({})
    .describe('More engines, for a role or tier to choose as name:model. opencode, claude and codex need no entry.'),
  tiers: z
    .partialRecord(Tier, inOrder)
    .default({})
    .describe('The model of each tier, as provider/model or engine:model, or several to fall back through.'),
  agents: z
    .record(z.string(), inOrder)
    .default({})
    .describe('The agent or model of a role, such as coder or reviewer, or several to fall back through.'),
  verify: z
    .array(z.union([word, ReportingCheck]))
    .optional()
    .describe('Shell commands that must pass. Detected from the project when absent.'),
  browserCheck: word.optional().describe('A shell command that also must pass when a task changes a user interface.'),
  browser: BrowserConfig.optional().describe('Opens the app in a browser when work changes a user interface.'),
  review: z
    .strictObject({
      threshold: z.number().min(0).max(100).default(90).describe('The lowest score that passes.'),
      floor: z.number().min(0).max(100).default(75).describe('The lowest score that one criterion of code may have.'),
      proof: z
        .enum(['ask', 'require', 'off'])
        .default('ask')
        .describe('Whether code that no test needs goes back to the coder once, cannot pass, or is not looked for.'),
      maxRefinements: z.int().min(0).default(3).describe('Rounds of repair after the first.'),
      panels: z
        .strictObject({ plan: Panel.optional(), code: Panel.optional() })
        .default({})
        .describe('Several reviewers at a gate, instead of one.'),
    })
    .prefault({}),
  maxAttempts: count.default(3).describe('Tries for one step.'),
  outage: z
    .strictObject({
      firstWaitSeconds: z.number().min(0).max(3600).default(5).describe('Each later wait is twice as long.'),
      maxWaits: z.int().min(0).max(12).default(7),
      maxHours: z.number().min(0).default(6).describe('All the waits of one step, those for a quota window included.'),
    })
    .prefault({})
    .describe('How long a step waits out a rate limit or an outage.'),
  budgetUsd: dollars.default(10).describe('Dollars for one run.'),
  maxTokens: count.default(50_000_000).describe('Stands in for the budget where a model reports no cost.'),
  web: z.boolean().default(true).describe("Whether architecture and research may use the engine's web tools."),
  timeouts: z
    .strictObject({
      stallMinutes: minutes.default(5).describe('A turn without progress.'),
      turnMinutes: minutes.default(40).describe('A whole turn.'),
      slowFactor: count.default(4).describe('How many times those two limits a slow model gets.'),
      checkMinutes: minutes.default(10).describe('One check.'),
      evidenceMinutes: minutes.default(15).describe('All the cross-checks of one round.'),
    })
    .prefault({}),
  digestTokens: z
    .strictObject({
      task: count.default(300),
      plan: count.default(400),
      architecture: count.default(400),
      files: z.int().min(0).default(6000),
    })
    .prefault({})
    .describe('The size of a background document in a prompt, and of all the relevant files in it.'),
  tools: z.array(ToolsetName).default(['tasks']).describe('The tool sets that agents get in opencode.'),
  packs: z.array(Pack).default([]).describe('Agents and skills beyond the core. Each pack brings its tool sets.'),
  forge: z
    .strictObject({
      remote: word.default('origin').describe('The git remote on GitHub or GitLab.'),
      url: word.optional().describe("The repository's web address, where the remote's does not show it."),
      type: z.enum(['github', 'gitlab']).optional().describe("Needed where the host's name holds neither word."),
    })
    .prefault({}),
  notify: z
    .strictObject({
      command: word.optional().describe('A shell command that gets each event as JSON on stdin.'),
      url: z
        .url({ protocol: /^https?$/, error: 'Give an http or https address' })
        .refine((url) => !/\/\/[^/?#]*@/.test(url), 'An address cannot hold a password. Use notify.command for that')
        .optional()
        .describe("Where each event is posted as JSON. Only the user's own config may name it."),
    })
    .prefault({})
    .describe('Who is told when a run ends or needs a person.'),
  sandbox: SandboxConfig.prefault({}).describe('What checks and agents may write, read and reach.'),
  tickets: z
    .strictObject({
      root: word.optional().describe('The ticket store. By default .opencode/tasks, or an existing .harness/tasks.'),
      project: word.optional().describe("The default ticket project. Else the only one, or the repository's name."),
    })
    .prefault({}),
  fleet: z
    .strictObject({
      enabled: z.boolean().default(false).describe('Holds for everyone who has not used `fleet enable` or `disable`.'),
      concurrency: count.default(4).describe('Jobs at once.'),
      checksAtOnce: count
        .optional()
        .describe('Checks that run at once in one fleet or worker. It is lowered when a check passes only alone.'),
      budgetUsd: dollars.default(25).describe('Dollars for one start of the fleet.'),
      maxTokens: count.default(500_000_000).describe('Stands in for the budget where a model reports no cost.'),
      maxJobs: count.default(50).describe('Jobs in one start of the fleet.'),
      maxFailuresInARow: count.default(4).describe('Blocked tickets in a row that end the fleet.'),
      maxSendBacks: z.int().min(0).default(3).describe('Failed verdicts that a ticket may recover from.'),
      approveHighRisk: z.boolean().default(false).describe('Holds each high-risk ticket until a person approves it.'),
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
      temporal: TemporalConfig.prefault({}),
    })
    .prefault({}),
});
export type Config = z.infer<typeof Config>;
