import * as z from 'zod';
import { dollars, plural, table, truncate } from '../../base/text.ts';
import { describeEstimate } from '../../fleet/job/actuals.ts';
import { requireDispatchable, requireEnabled } from '../../fleet/scheduler/control.ts';
import { type FleetInput, fleetWorkflow } from '../../fleet/scheduler/workflow.ts';
import { switchFleet } from '../../fleet/switch.ts';
import { type FleetForecast, forecastFleet } from '../../queries/fleet-forecast.ts';
import { openStore } from '../../tickets/store.ts';
import { rolesOf } from '../../workflows/commands.ts';
import { type Context, defineOperation, type Operation } from '../operation.ts';
import { ticketProject } from '../ticket-project.ts';
import { budget } from '../workflow/running.ts';
import { allowUnverified, endsInFleetOutput, type FleetCall, type FleetOutput, runFleet } from './running.ts';
import { temporalFlags, temporalOptions } from './temporal.ts';

export function startFleet(
  input: FleetInput,
  budgetUsd: number | undefined,
  again: FleetCall['again'],
  context: Context,
): Promise<FleetOutput> {
  const { project } = context;
  requireEnabled(project);
  const name = openStore(project, { name: input.project }).name;
  const subject = input.scope.ids?.join(' ') ?? `${name}'s tickets`;
  const start = {
    workflow: fleetWorkflow.name,
    subject,
    input: { ...input, project: name },
    roles: rolesOf(project.root, 'fleet'),
    budgetUsd,
  };
  return runFleet({ workflow: fleetWorkflow, start, again }, context);
}

const SANDBOX_ADVICE =
  'Its agents and checks can reach your files, your keys and the network, so before you leave it alone, set sandbox.mode to "auto" in .lemnos/config.json. ';

function toggle(word: string, enabled: boolean, description: string): Operation {
  return defineOperation({
    name: `fleet_${word}`,
    command: `fleet ${word}`,
    description,
    input: z.object({}),
    // An agent must not be able to allow itself to spend money.
    terminalOnly: true,
    async handler(_, { project }) {
      await switchFleet(project, enabled);
      return { ...project.config.fleet, enabled, sandbox: project.config.sandbox.mode };
    },
    present: ({ concurrency, budgetUsd, sandbox }, _, formatCommand) =>
      enabled
        ? `The fleet is on for you: ${plural(concurrency, 'job')} at once, and ${dollars(budgetUsd)} each time it starts. ${sandbox === 'off' ? SANDBOX_ADVICE : ''}Next: ${formatCommand(['fleet', 'run', '--dry-run'])}`
        : 'The fleet is off for you. Work that has started goes on until you stop it.',
  });
}

const run = defineOperation({
  name: 'fleet_run',
  command: 'fleet run',
  description: 'Work through every ready ticket, and land each on lemnos/integration.',
  input: z.object({
    project: ticketProject,
    concurrency: z.int().min(1).optional().describe('jobs at once'),
    budget,
    include_stale: z.boolean().optional().describe('also redo tickets whose plan has changed'),
    allow_unverified: allowUnverified,
    ...temporalFlags,
    dry_run: z.boolean().optional().describe('show the order and a cost estimate, and start nothing'),
  }),
  async handler(values, context): Promise<FleetOutput | FleetForecast> {
    const { project, concurrency, allow_unverified, include_stale } = values;
    const input: FleetInput = {
      mode: 'run',
      project,
      concurrency,
      allowUnverified: allow_unverified,
      temporal: temporalOptions(context.project, values),
      scope: { includeStale: include_stale },
    };
    return values.dry_run
      ? forecastFleet(context.project, input, values.budget)
      : startFleet(input, values.budget, { operation: 'fleet_run', input: values }, context);
  },
  present: (output, input, formatCommand) =>
    'order' in output ? presentDryRun(output) : endsInFleetOutput.present(output, input, formatCommand),
  exitCode: (output) => ('order' in output ? 0 : endsInFleetOutput.exitCode(output)),
});

const dispatch = defineOperation({
  ...endsInFleetOutput,
  name: 'fleet_dispatch',
  command: 'fleet dispatch',
  description: 'Run one ticket, with or without a stage, and land it.',
  input: z.object({
    ticket_id: z.string(),
    project: ticketProject,
    model: z.string().optional().describe("wins over the ticket's"),
    timeout_minutes: z.number().optional().describe('for each turn, from 1 to 1440'),
    budget,
    allow_unverified: allowUnverified,
    ...temporalFlags,
  }),
  positional: ['ticket_id'],
  async handler(values, context) {
    const { project, model, timeout_minutes, allow_unverified } = values;
    requireEnabled(context.project);
    const store = openStore(context.project, { name: project, warn: context.warn });
    const ticket = store.get(values.ticket_id);
    requireDispatchable(context.project, store, ticket);
    const turnMinutes = timeout_minutes === undefined ? undefined : Math.min(1440, Math.max(1, timeout_minutes));
    const input: FleetInput = {
      mode: 'dispatch',
      project,
      model,
      turnMinutes,
      allowUnverified: allow_unverified,
      temporal: temporalOptions(context.project, values),
      scope: { ids: [ticket.id], force: true },
    };
    const output = await startFleet(input, values.budget, { operation: 'fleet_dispatch', input: values }, context);
    return {
      ticket_id: ticket.id,
      ...('running' in output && { state: 'RUNNING' }),
      model: model ?? ticket.model ?? undefined,
      ...output,
    };
  },
});

function presentDryRun({ order, reasons, estimateUsd, samples, budgetUsd }: FleetForecast): string {
  if (order.length === 0) return ['No ticket is ready.', ...reasons.map((reason) => `- ${reason}`)].join('\n');
  const rows = order.map(({ wave, id, title, stage }) => [String(wave), id, stage ?? '-', truncate(title, 60)]);
  const estimate = describeEstimate(estimateUsd, samples);
  return `${table([['WAVE', 'ID', 'STAGE', 'TITLE'], ...rows])}\n\n${estimate} The budget is ${dollars(budgetUsd)}.`;
}

export const starting: Operation[] = [
  toggle('enable', true, 'Allow the fleet to run in your clone of this repository.'),
  toggle('disable', false, 'Refuse new fleet work in your clone of this repository.'),
  run,
  dispatch,
];
