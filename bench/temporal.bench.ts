import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { builtFile } from '../lib/base/package.ts';
import { formCluster, startTemporal } from '../test/fleet/temporal/cluster.ts';
import { addTickets, landed } from '../test/support/fleet.ts';
import { lacks } from '../test/support/programs.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import type { Benchmark } from './measure.ts';
import { sleepingAgent } from './sleeping-agent.ts';

const [WORKERS, SLOTS_EACH] = [4, 16];
const SLOTS = WORKERS * SLOTS_EACH;
/** Each ticket takes three turns, about as long as real ones. Git's work for all slots falls on this one machine. */
const TURN_SECONDS = Number(process.env.LEMNOS_BENCH_TURN_SECONDS ?? 240);

/** The events that Temporal Cloud bills as one action each. It bills heartbeats too. */
const BILLED = [
  'workflowExecutionStarted',
  'activityTaskScheduled',
  'workflowExecutionUpdateAccepted',
  'workflowExecutionSignaled',
  'timerStarted',
].map((name) => `${name}EventAttributes`);

/** The CPU time includes that of git, on both sides of the remote. */
async function timed(box: Sandbox, args: string[]) {
  const script = 'TIMEFORMAT="%R %U %S"; time "$@" &> /dev/null';
  const command = [process.execPath, builtFile('lemnos.cjs'), ...args];
  const options = { cwd: box.root, env: box.env, extendEnv: false, reject: false };
  const { stderr } = await execa('bash', ['-c', script, 'bash', ...command], options);
  const [seconds, user, system] = stderr.split(' ').map(Number);
  return { seconds, cpuSeconds: user + system };
}

/** Lands one ticket for each slot, on a server of its own. The time is that of the whole command. */
async function runFleet(workers: number, slots: number) {
  const temporal = await startTemporal();
  const box = new Sandbox();
  const tickets = workers * slots;
  await addTickets(box, Array(tickets).fill({}), {
    fleet: { concurrency: tickets, maxJobs: tickets, budgetUsd: 1000, maxTokens: 1e9 },
  });
  box.configure({ engine: sleepingAgent(TURN_SECONDS), timeouts: { stallMinutes: 60 } });
  const cluster = formCluster(box, temporal.address);
  const log = join(box.base, 'transfers');
  const countTransfers = (clone: Sandbox, remote = 'origin') => {
    for (const program of ['upload', 'receive'])
      clone.git('config', `remote.${remote}.${program}pack`, `echo ${program} >> '${log}'; git-${program}-pack`);
  };
  countTransfers(box, 'hub');
  try {
    await Promise.all(
      Array.from({ length: workers }, (_, index) =>
        cluster.addWorker(`worker-${index}`, { slots, prepare: countTransfers }),
      ),
    );
    const { seconds, cpuSeconds } = await timed(box, cluster.run);
    if (landed(box).length !== tickets) throw new Error(`Only ${landed(box).length} of ${tickets} tickets landed.`);
    let [events, jobHours] = [0, 0];
    for await (const { workflowId, runId, type, startTime, closeTime } of temporal.client.workflow.list()) {
      const history = await temporal.client.workflow.getHandle(workflowId, runId).fetchHistory();
      events += history.events.filter((event) => BILLED.some((name) => event[name])).length;
      if (type === 'lemnosRoute') jobHours += (+closeTime - +startTime) / 3_600_000;
    }
    const heartbeats = await temporal.requests('RecordActivityTaskHeartbeat');
    const count = (program: string) => readFileSync(log, 'utf8').split(program).length - 1;
    return { seconds, cpuSeconds, events, heartbeats, jobHours, pushes: count('receive'), fetches: count('upload') };
  } finally {
    await cluster.stop();
    await temporal.stop();
    box.remove();
  }
}

const benchmark: Benchmark = async () => {
  if (lacks('temporal')) return [];
  // The single slot begins first, so that it does its work while the others sleep.
  const [one, many] = await Promise.all([runFleet(1, 1), sleep(20_000).then(() => runFleet(WORKERS, SLOTS_EACH))]);
  const { events, heartbeats, jobHours } = many;
  return [
    {
      name: 'actions for each job-hour',
      value: (events + heartbeats) / jobHours,
      unit: '',
      atMost: 600,
      detail: `${events} events and ${heartbeats} heartbeats in ${jobHours.toFixed(1)} job-hours`,
    },
    {
      name: `${SLOTS} slots, against linear throughput`,
      value: (100 * one.seconds) / many.seconds,
      unit: '%',
      atLeast: 80,
      detail: `${many.seconds.toFixed(0)} s against ${one.seconds.toFixed(0)} s for one`,
    },
    { name: "the coordinator's CPU for a job", value: many.cpuSeconds / SLOTS, unit: 's' },
    { name: 'pushes for a job', value: many.pushes / SLOTS, unit: '' },
    { name: 'fetches for a job', value: many.fetches / SLOTS, unit: '' },
  ];
};

export default benchmark;
