import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { addTickets, landed } from '../test/support/fleet.ts';
import { Sandbox } from '../test/support/sandbox.ts';
import { type Benchmark, type Figure, milliseconds } from './measure.ts';
import { sleepingAgent } from './sleeping-agent.ts';

const [TICKETS, CONCURRENCY, TURNS] = [100, 16, 3];
/** Turns of 1 s and checks of 3 s are stretched by this, or git's work for 16 jobs on two cores would be the limit. */
const SCALE = Number(process.env.LEMNOS_BENCH_SCALE ?? 4);
const [TURN_SECONDS, CHECK_SECONDS] = [SCALE, 3 * SCALE];
const BAD = ['T-010', 'T-030', 'T-050', 'T-070', 'T-090'];

/** The check at the start, the jobs' turns and checks in full waves, and one check for the last landing. */
const IDEAL_SECONDS = 2 * CHECK_SECONDS + Math.ceil(TICKETS / CONCURRENCY) * (TURNS * TURN_SECONDS + CHECK_SECONDS);

/** The coder never mends a bad ticket, and each fails in its own words. */
const implement = (bad: string[]) => `case " ${bad.join(' ')} " in
  *" $LEMNOS_TICKET "*) echo 1 > "bad-$(echo $LEMNOS_TICKET | tr 0-9 a-j).js" ;;
  *) echo 1 > "$LEMNOS_TICKET.js" ;;
esac`;

/** A bad ticket is green alone, and red in any merge. Only the merge queue checks a tree that is on no branch. */
const CHECK = `git symbolic-ref --quiet HEAD >/dev/null || echo >> "$HOME/merge-checks"
sleep ${CHECK_SECONDS}
[ -z "$(git rev-list --merges -1 HEAD)" ] || ! ls bad-*.js 2>/dev/null`;

async function runFleet(box: Sandbox, bad: string[]) {
  const store = await addTickets(box, Array(TICKETS).fill({}), {
    fleet: { concurrency: CONCURRENCY, maxJobs: TICKETS, maxFailuresInARow: TICKETS, budgetUsd: 1000 },
  });
  box.configure({ engine: sleepingAgent(TURN_SECONDS, implement(bad)), verify: [CHECK] });
  let worktrees = 0;
  const timer = setInterval(() => {
    worktrees = Math.max(worktrees, box.list('.git/worktrees').length);
  }, 100);
  const seconds = (await milliseconds(() => box.lemnos('fleet', 'run').finally(() => clearInterval(timer)))) / 1000;
  const subjects = landed(box);
  const timesLanded = (id: string) => subjects.filter((subject) => subject.includes(`(${id})`)).length;
  return {
    time: { value: seconds / IDEAL_SECONDS, unit: '×', detail: `${seconds.toFixed(0)} s against ${IDEAL_SECONDS} s` },
    // The first is the fleet's try of the checks.
    mergeChecks: readFileSync(join(box.home, 'merge-checks')).length - 1,
    misplaced: store.all().filter(({ id }) => timesLanded(id) !== (bad.includes(id) ? 0 : 1)).length,
    worktrees,
  };
}

async function measure(bad: string[], targets: { time: number; mergeChecks?: number }): Promise<Figure[]> {
  const box = new Sandbox();
  const { time, mergeChecks, misplaced, worktrees } = await runFleet(box, bad).finally(() => box.remove());
  return [
    { name: `${TICKETS} tickets, ${bad.length} bad, against the ideal`, ...time, atMost: targets.time },
    { name: '  checks in the merge queue', value: mergeChecks, unit: '', atMost: targets.mergeChecks },
    { name: '  tickets wrongly in or out', value: misplaced, unit: '', atMost: 0 },
    { name: '  most worktrees at once', value: worktrees, unit: '', atMost: 2 * CONCURRENCY },
  ];
}

const benchmark: Benchmark = async () => [
  ...(await measure([], { time: 1.25, mergeChecks: 30 })),
  ...(await measure(BAD, { time: 1.6 })),
];

export default benchmark;
