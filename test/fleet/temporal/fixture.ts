import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { listJobRecords } from '../../../lib/fleet/job/records.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import { formCluster, startTemporal } from './cluster.ts';

/** One server for the tests of a file, and a cluster on it for each. */
export function useTemporal(...flags: string[]) {
  let temporal: Awaited<ReturnType<typeof startTemporal>>;
  beforeAll(async () => {
    temporal = await startTemporal(...flags);
  });
  afterAll(() => temporal.stop());

  return (box: Sandbox, settings = {}) => {
    const cluster = formCluster(box, temporal.address, { heartbeatSeconds: 7, ...settings });
    onTestFinished(cluster.stop);
    const { client, address } = temporal;
    const workflows = async (query = '') => {
      const queue = box.read('.lemnos/runs/.fleet/coordinator');
      const found = [];
      for await (const each of client.workflow.list({ query: `TaskQueue = '${queue}' ${query}` })) found.push(each);
      return found;
    };
    return {
      ...cluster,
      address,
      client,
      /** Starts a coordinator that the test may leave running. */
      start(...flags: string[]) {
        const coordinator = box.lemnos(...cluster.run, ...flags);
        onTestFinished(async () => {
          coordinator.kill('SIGKILL');
          await coordinator;
        });
        return coordinator;
      },
      jobs: (query = '') => workflows(`AND WorkflowType = 'lemnosRoute' ${query}`),
      /** All that Temporal has recorded of this project, with its payloads as text. */
      async history() {
        const histories = (await workflows()).map(({ workflowId, runId }) =>
          client.workflow.getHandle(workflowId, runId).fetchHistory(),
        );
        return (await Promise.all(histories)).flatMap(textsIn).join('\n');
      },
    };
  };
}

function textsIn(value: unknown): string[] {
  if (value instanceof Uint8Array) return [Buffer.from(value).toString()];
  if (typeof value === 'string') return [value];
  return value instanceof Object ? Object.values(value).flatMap(textsIn) : [];
}

export const jobOf = (box: Sandbox, id: string) => listJobRecords(box.root).find(({ ticket_id }) => ticket_id === id);

/** Ends the `waitFor(name)` of the agents that run in `box`. */
export const release = (box: Sandbox, name: string) => writeFileSync(join(box.home, name), '');
