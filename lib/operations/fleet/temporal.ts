import { hostname } from 'node:os';
import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import type { TemporalOptions } from '../../fleet/executors/executor.ts';
import { loadCoordinator, loadWorker } from '../../fleet/executors/temporal/index.ts';
import type { Checker } from '../../fleet/merge-queue/checker.ts';
import type { FleetRepository } from '../../fleet/repository.ts';
import { defineOperation } from '../operation.ts';

const word = z.string().min(1);

/** The flags of every command that can give its jobs to Temporal. */
export const temporalFlags = {
  temporal: word
    .optional()
    .describe(
      'give the jobs to workers, through the Temporal server at this host:port, or off; else fleet.temporal.address',
    ),
  remote: word.optional().describe('with --temporal: the git remote that code travels through'),
  queue: word.optional().describe("with --temporal: the workers' task queue"),
};

/** The same flags, for a command that only runs checks. */
export const checkFlags = {
  ...temporalFlags,
  temporal: word
    .optional()
    .describe(
      'run the checks on a worker, through the Temporal server at this host:port, or off; else fleet.temporal.address',
    ),
};

type Flags = z.infer<z.ZodObject<typeof temporalFlags>>;

/** Lends `use` the workers' checks, if the flags or the config ask for that. */
export async function withWorkers<T>(
  repository: FleetRepository,
  flags: Flags,
  use: (workers?: Checker) => Promise<T>,
) {
  const options = temporalOptions(repository.project, flags);
  return options ? (await loadCoordinator()).withRemoteChecker(repository, options, use) : use();
}

/** Undefined when the work stays on this machine. */
export function temporalOptions({ config }: Project, flags: Flags): TemporalOptions | undefined {
  const { temporal = config.fleet.temporal.address, remote, queue } = flags;
  const address = temporal === 'off' ? undefined : temporal;
  if (!address && (remote || queue))
    throw new UsageError(
      'bad-arguments',
      '--remote and --queue are for a fleet on Temporal. Add --temporal host:port.',
    );
  return address ? { address, remote, queue } : undefined;
}

const worker = defineOperation({
  name: 'fleet_worker',
  command: 'worker',
  description: "Take a fleet's jobs from Temporal, and work on them in this clone.",
  input: z.object({
    temporal: word.optional().describe('the Temporal server, as host:port; else fleet.temporal.address'),
    remote: word.optional().describe('the git remote that code travels through; else origin'),
    queue: word.optional().describe('the task queue to take jobs from'),
    slots: z.int().min(1).optional().describe('jobs at once; else fleet.concurrency'),
    name: word.max(100).optional().describe("shown with its jobs; else this machine's name"),
  }),
  terminalOnly: true,
  async handler({ temporal, name = hostname(), slots, ...rest }, { project, signal, onProgress }) {
    const { address } = temporalOptions(project, { temporal }) ?? {};
    if (!address)
      throw new UsageError(
        'bad-arguments',
        'A worker needs a Temporal server. Give --temporal host:port, or fleet.temporal.address in the config.',
      );
    const { runWorker } = await loadWorker();
    const log = (text: string) => onProgress({ log: text });
    await runWorker(project, { ...rest, address, name, slots: slots ?? project.config.fleet.concurrency, signal, log });
    return { worker: name };
  },
  present: ({ worker: name }) => `${name} has stopped.`,
});

export const operations = [worker];
