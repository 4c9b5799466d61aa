export interface Figure {
  name: string;
  value: number;
  unit: string;
  /** The target, when the figure has one. */
  atMost?: number;
  atLeast?: number;
  /** The raw numbers behind a ratio. */
  detail?: string;
}

/** A file in this folder named `<topic>.bench.ts` exports one of these as its default. */
export type Benchmark = () => Promise<Figure[]>;

/** Flags that make Node print its peak memory, in KB, on stderr as it exits. */
export const REPORT_MEMORY = [
  '--import',
  `data:text/javascript,process.on('exit', () => console.error(process.resourceUsage().maxRSS))`,
];

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? Number.NaN;
}

export async function milliseconds(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Times the two in turn, so that a busy machine slows both alike, and compares their medians. */
export async function ratio(subject: () => unknown, baseline: () => unknown, rounds = 15) {
  const times: [number[], number[]] = [[], []];
  for (let round = 0; round < rounds; round++) {
    times[0].push(await milliseconds(subject));
    times[1].push(await milliseconds(baseline));
  }
  const [ours, theirs] = [median(times[0]), median(times[1])];
  return { value: ours / theirs, unit: '×', detail: `${ours.toFixed(0)} ms against ${theirs.toFixed(0)} ms` };
}
