// A program that compiled against the first release. It is only type-checked, and may not change.
import type { Config, Issue, Options, Outcome, Overview, Progress, Round, RunResult } from 'lemnos';
import { createLemnos, LemnosError, loadOperations, UsageError } from 'lemnos';

const onProgress = ({ log, live, runId }: Progress) => console.error(log?.trim(), live?.join(), runId?.trim());
const options: Options = { directory: '.', signal: AbortSignal.abort(), warn: console.error, onProgress };
const lemnos = createLemnos(options);

const EXITS: Record<Outcome, number> = { passed: 0, failed: 1, 'below-threshold': 3, stopped: 4 };
const issuesOf = ({ issues }: Round) => issues.map(({ text }: Issue) => text.trim());
const results: RunResult[] = [
  await lemnos.task({ text: 'log in', budget: 1 }),
  await lemnos.feature({ text: 'accounts' }),
  await lemnos.decompose({ feature: '100', planner: 'planner' }),
  await lemnos.plan({ task: '10', planner: 'planner', reviewer: 'reviewer', revise: 'shorter' }),
  await lemnos.orch({ task: '10', coder: 'executor', reviewer: 'reviewer', plan: false, fresh: true }),
  await lemnos.auto({ goal: 'accounts' }),
  await lemnos.resume(),
];
for (const { outcome, score, files, costUsd, rounds, next } of results)
  console.log(EXITS[outcome], score?.toFixed(), files.join(), costUsd.toFixed(), rounds.map(issuesOf), next?.join());

const overview: Overview = await lemnos.status();
const { stopped } = await lemnos.stop({ run: 'id' });
const { id } = await lemnos.call<{ id: string }>('task_create', { title: 'Log out' });
console.log(overview.tasks.length, stopped.join(), id);
for (const { name, command, description, input } of await loadOperations())
  console.log(name.trim(), command, description.trim(), input.safeParse({}).success);

export const codeOf = (error: unknown) => (error instanceof UsageError || error instanceof LemnosError) && error.code;

export const config: Config = {
  engine: { type: 'command', command: ['my-agent'] },
  engines: {},
  tiers: {},
  agents: {},
  verify: ['npm test'],
  review: { threshold: 80, maxRefinements: 1, panels: {} },
  maxAttempts: 3,
  outage: { firstWaitSeconds: 5, maxWaits: 7 },
  budgetUsd: 10,
  maxTokens: 1000,
  web: true,
  timeouts: { stallMinutes: 5, turnMinutes: 40, checkMinutes: 10 },
  digestTokens: { task: 300, plan: 400, architecture: 400 },
  tools: ['tasks'],
  packs: [],
  forge: { remote: 'origin' },
  tickets: { project: 'shop' },
  fleet: {
    enabled: true,
    concurrency: 4,
    budgetUsd: 25,
    maxTokens: 1000,
    maxJobs: 50,
    maxFailuresInARow: 4,
    maxSendBacks: 3,
    permissionMinutes: 5,
    copy: [],
    temporal: { namespace: 'default', queue: 'lemnos', heartbeatSeconds: 30, waitMinutes: 10 },
  },
};

export const read = ({ review, fleet, tickets }: Config) => [
  review.threshold.toFixed(),
  review.panels.code?.lenses.join(),
  fleet.temporal.queue.trim(),
  tickets.project?.trim(),
];
