import { formCluster, startTemporal } from '../test/fleet/temporal/cluster.ts';
import { scriptAgent } from '../test/support/agent.ts';
import { addTickets, landed } from '../test/support/fleet.ts';
import { lacks } from '../test/support/programs.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Benchmark, milliseconds } from './measure.ts';

const TICKETS = 8;
/** Each ticket takes three turns. Real ones last minutes. */
const TURN_MS = 7000;

/** The whole command, from its start to the last landing, with one slot on each worker. */
async function secondsWith(workers: number, address: string): Promise<number> {
  const box = new Sandbox();
  const slow = { sleepMs: TURN_MS };
  scriptAgent(box, {
    implement: { ...slow, write: { '{ticket}.js': '' } },
    'review-code': slow,
    'review-stage': slow,
  });
  await addTickets(box, Array(TICKETS).fill({}), { fleet: { concurrency: TICKETS } });
  const cluster = formCluster(box, address);
  try {
    await Promise.all(Array.from({ length: workers }, (_, index) => cluster.addWorker(`worker-${index}`)));
    const elapsed = await milliseconds(() => box.lemnos(...cluster.run));
    if (landed(box).length !== TICKETS) throw new Error(`Only ${landed(box).length} of ${TICKETS} tickets landed.`);
    return elapsed / 1000;
  } finally {
    await cluster.stop();
    box.remove();
  }
}

const benchmark: Benchmark = async () => {
  if (lacks('temporal')) return [];
  const temporal = await startTemporal();
  try {
    const one = await secondsWith(1, temporal.address);
    const figure = (name: string, seconds: number) => ({
      name: `throughput, ${name}`,
      value: one / seconds,
      unit: '×',
      detail: `${((TICKETS * 60) / seconds).toFixed(1)} tickets a minute: ${TICKETS} in ${seconds.toFixed(0)} s`,
    });
    return [
      figure('1 worker', one),
      figure('2 workers', await secondsWith(2, temporal.address)),
      { ...figure('4 workers', await secondsWith(4, temporal.address)), atLeast: 3 },
    ];
  } finally {
    await temporal.stop();
  }
};

export default benchmark;
