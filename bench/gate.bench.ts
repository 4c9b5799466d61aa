import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { latestChanges, type RealChange, SPOILERS } from './gate/cases.ts';
import { Package } from './gate/releases.ts';
import { type Replay, replay, timeEvidence } from './gate/replay.ts';
import { type Benchmark, type Figure, median } from './measure.ts';

/** Packages that Lemnos itself installs, which ship their tests and have many releases, with the release to count back from. */
const PACKAGES = { qs: '6.17.2', 'fast-uri': '3.1.9', minimist: '1.2.8', 'get-intrinsic': '1.3.1' };
const CHANGES_EACH = 6;

interface Result {
  change: RealChange;
  real: Replay;
  spoilt: (Replay & { weakens: boolean })[];
  times: Awaited<ReturnType<typeof timeEvidence>>;
}

/** Replays real releases through /orch, as they were and spoilt, before a reviewer that passes anything. */
const benchmark: Benchmark = async () => {
  const folder = mkdtempSync(join(tmpdir(), 'lemnos-gate-'));
  try {
    const results = [];
    for (const [name, newest] of Object.entries(PACKAGES)) {
      const changes = latestChanges(new Package(name, join(folder, name)), newest, CHANGES_EACH);
      for (const change of changes) results.push(await measure(change));
    }
    return figuresOf(results);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
};

async function measure(change: RealChange): Promise<Result> {
  const real = await replay(change, change.after, true);
  const lines = [`${change.name}: ${describe(real)}${change.isProvable ? '' : ' (its tests pass on the old source)'}`];
  const spoilt = [];
  for (const [name, { weakens, spoil }] of Object.entries(SPOILERS)) {
    const outcome = await replay(change, spoil(change), false);
    spoilt.push({ ...outcome, weakens });
    lines.push(`  ${name}: ${describe(outcome)}`);
  }
  console.error(lines.join('\n'));
  return { change, real, spoilt, times: await timeEvidence(change, change.after) };
}

function describe({ passed, level = 'no evidence', findings }: Replay): string {
  return [passed ? 'passed' : 'failed', level, ...findings].join(', ');
}

function figuresOf(results: Result[]): Figure[] {
  const isProven = ({ level }: Replay) => level === 'proven';
  const provable = results.filter(({ change }) => change.isProvable);
  const spoilt = results.flatMap((result) => result.spoilt);
  const weakened = spoilt.filter(({ weakens }) => weakens);
  const unproven = [...spoilt, ...results.filter(({ change }) => !change.isProvable).map(({ real }) => real)];

  const share = (among: Result[]) => {
    const proven = among.filter(({ real }) => real.passed && isProven(real)).length;
    return { value: (100 * proven) / among.length, unit: '%', detail: `${proven} of ${among.length}`, atLeast: 95 };
  };
  const none = (among: Replay[], isWrong: (each: Replay) => boolean) => ({
    value: among.filter(isWrong).length,
    unit: `of ${among.length}`,
    atMost: 0,
  });
  const cost = (milliseconds: (times: Result['times']) => number) => {
    const ratios = results.map(({ times }) => milliseconds(times) / times.checksMs);
    const checksMs = median(results.map(({ times }) => times.checksMs));
    const detail = `at most ${Math.max(...ratios).toFixed(1)}×; the checks take ${checksMs} ms`;
    return { value: median(ratios), unit: '×', detail };
  };
  return [
    { name: 'real changes replayed', value: results.length, unit: 'changes', atLeast: 20 },
    { name: 'real changes passed as proven', ...share(results) },
    { name: 'the same, of those whose tests fail on the old source', ...share(provable) },
    { name: 'weakened checks passed', ...none(weakened, ({ passed }) => passed) },
    { name: 'unproven changes called proven', ...none(unproven, isProven) },
    { name: 'proof and findings, against one run of the checks', ...cost(({ verdictMs }) => verdictMs) },
    { name: 'the same, with the search for untested hunks', ...cost(({ evidence }) => evidence.durationMs) },
  ];
}

export default benchmark;
