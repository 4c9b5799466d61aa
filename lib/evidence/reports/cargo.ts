import type { Report, ReportedTest } from './test-case.ts';

const TARGET =
  /^ +(?:Running (?:unittests )?(?<source>.+) \(.*[/\\](?<crate>.+)-[\da-f]+(?:\.exe)?\)|Doc-tests (?<documented>\S+))$/;
const TEST = /^test (?<name>.+?)(?: - should panic)? \.\.\. (?<result>ok|FAILED|ignored)\b/;
const SUMMARY = /^test result: \w+\. (\d+) passed; (\d+) failed; (\d+) ignored/;
const STATUS = { ok: 'passed', FAILED: 'failed', ignored: 'skipped' } as const;

/** Reads the output of `cargo test`, whose machine-readable formats need a nightly compiler. */
export function parseCargo(output: string): Report | undefined {
  const tests: ReportedTest[] = [];
  let target: string[] = [];
  let targets = 0;
  let summaries = 0;
  let summed = 0;
  let failedTargets = 0;
  let listing = false;
  for (const line of output.split('\n')) {
    const { source, crate, documented } = TARGET.exec(line)?.groups ?? {};
    const { name, result } = TEST.exec(line)?.groups ?? {};
    const summary = SUMMARY.exec(line);
    if (source && crate) target = [crate, source];
    else if (documented) target = [documented, 'doc'];
    else if (/^running \d+ tests?$/.test(line)) {
      targets++;
      listing = true;
    } else if (line === 'failures:') listing = false;
    else if (name && listing) {
      // A documentation test is named after its line, which any edit above it moves.
      tests.push({
        names: [...target, name.replace(/ \(line \d+\)/, '')],
        status: STATUS[result as keyof typeof STATUS],
      });
    } else if (summary) {
      summaries++;
      summed += Number(summary[1]) + Number(summary[2]) + Number(summary[3]);
      if (summary[2] !== '0') failedTargets++;
    }
  }
  // With --quiet, cargo counts tests without naming them.
  if (targets === 0 || (summed > 0 && tests.length === 0)) return undefined;
  // Without --no-fail-fast, cargo stops at the first target that fails, and prints no such count.
  const counted = Number(/^error: (\d+) targets? failed/m.exec(output)?.[1] ?? 0);
  const complete = summaries === targets && summed === tests.length && counted === failedTargets;
  return { tests, complete: complete && !/^error: could not compile/m.test(output) };
}
