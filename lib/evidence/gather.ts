import { withinTime } from '../base/abort.ts';
import { hasCode, messageOf } from '../base/errors.ts';
import { isUnder } from '../base/files.ts';
import type { Project } from '../base/project.ts';
import { oneLine, plural } from '../base/text.ts';
import type { TreeRange } from '../repo/diff.ts';
import { type Checkout, git, nulSeparated } from '../repo/git.ts';
import { type Change, changesSource, changesTests, readChanges } from './changes/changes.ts';
import { roleOf } from './changes/roles.ts';
import type { CheckCache } from './check-cache.ts';
import { reachOf } from './check-reach.ts';
import type { Check } from './checks.ts';
import { unwantedAdditions } from './findings/added-files.ts';
import { type ChangedDefinition, changedDefinitions } from './findings/check-definitions.ts';
import { editedTests, silencedLinters } from './findings/edited-tests.ts';
import { excerpt, type Finding, grouped } from './findings/finding.ts';
import {
  describeLostTests,
  editsOldTests,
  findLostTests,
  type LostTest,
  noLongerPassing,
} from './findings/old-tests.ts';
import { findProof, oldSource } from './proof.ts';
import { runsTests } from './run-check.ts';
import { CrossChecks, type TestCheck } from './scratch/cross-checks.ts';
import { findUntested, sourceHunks } from './untested.ts';

export type { Finding };

const MAX_LISTED = 20;

/** What running things shows about a change. Plain JSON, and small: it goes into the journal. */
export interface Evidence {
  level: 'proven' | 'checked' | 'unchecked';
  /** `not-needed` is for documentation, test-only changes and projects without tests. */
  proof: 'proven' | 'unproven' | 'not-needed' | 'unknown';
  /** One sentence on why the work is less than proven. */
  reason?: string;
  /** The first tests, or test files, that fail without the change. */
  provingTests: string[];
  findings: Finding[];
  /** The first source hunks whose undoing no test noticed. */
  untested: { path: string; line: number }[];
  /** How many hunks were not tried, and why. */
  untestedNote?: string;
  durationMs: number;
}

export interface EvidenceRequest {
  /** Its root holds the tree `range.to`, and the checks are green there. */
  project: Project;
  checkout: Checkout;
  range: TreeRange;
  checks: Check[];
  /** Holds the runs of the checks on `range.to`. */
  cache: CheckCache;
  signal: AbortSignal;
  onProgress?(message: string): void;
}

type Verdict = Pick<Evidence, 'proof' | 'reason'> &
  Partial<Pick<Evidence, 'provingTests' | 'untested' | 'untestedNote'>>;

/** What there is to find out by running things. */
interface Questions {
  changes: Change[];
  definitions: ChangedDefinition[];
  testChecks: TestCheck[];
  /** Set when the change needs no proof. */
  exemption: Verdict | undefined;
}

interface Answers {
  verdict: Verdict;
  lost: LostTest[];
}

/** Finds out whether a test needs the change, and whether the change weakens what judges it. */
export async function gatherEvidence(request: EvidenceRequest): Promise<Evidence> {
  const { project, checkout, range, checks, cache, signal } = request;
  const start = Date.now();
  const reach = reachOf(
    project.root,
    checks.map(({ command }) => command),
  );
  const changes = await readChanges(checkout, range, reach.programs);
  const definitions = changedDefinitions(changes, reach);

  const gates: TestCheck[] = [];
  for (const check of checks.filter(({ gates }) => gates))
    gates.push({ check, run: await cache.run(project, range.to, check, signal) });
  const reliable = gates.filter(({ run }) => run.passed && !run.noTests);
  const candidates = reliable.filter(({ check }) => runsTests(project, check));
  const testChecks = (await hasTests(request, candidates, changes)) ? candidates : [];

  const exemption = exemptionOf(project, changes, reliable, testChecks);
  const { verdict, lost } = await crossCheck(request, { changes, definitions, testChecks, exemption });
  lost.push(...lostSinceBaseline(request, candidates));
  const { provingTests = [], untested = [], ...rest } = verdict;
  return {
    level: verdict.proof === 'proven' ? 'proven' : reliable.length ? 'checked' : 'unchecked',
    ...rest,
    provingTests: provingTests.slice(0, MAX_LISTED).map(excerpt),
    untested: untested.slice(0, MAX_LISTED),
    findings: [
      ...grouped(
        'checks-changed',
        'What the checks run has changed',
        definitions.flatMap(({ descriptions }) => descriptions),
      ),
      ...describeLostTests(lost),
      ...editedTests(changes, new Set(lost.flatMap(({ file }) => file ?? []))),
      ...(reach.mayLint ? silencedLinters(changes) : []),
      ...unwantedAdditions(changes),
    ],
    durationMs: Date.now() - start,
  };
}

async function hasTests(
  { checkout, range }: EvidenceRequest,
  checks: TestCheck[],
  changes: Change[],
): Promise<boolean> {
  if (checks.length === 0) return false;
  if (checks.some(({ run }) => run.cases?.length) || changes.some(changesTests)) return true;
  const names = nulSeparated(await git(checkout.directory, ['ls-tree', '-r', '--name-only', '-z', range.to]));
  return names.some((name) => roleOf(name) === 'test' && !isUnder(range.ignoring, name));
}

function exemptionOf(
  { config }: Project,
  changes: Change[],
  reliable: TestCheck[],
  testChecks: TestCheck[],
): Verdict | undefined {
  const notNeeded = (reason: string): Verdict => ({ proof: 'not-needed', reason });
  if (reliable.length === 0) return notNeeded('No check could be relied on.');
  if (config.review.proof === 'off') return notNeeded('No proof was looked for, because review.proof is "off".');
  if (!changes.some(changesSource)) return notNeeded('Only documentation, comments, tests or settings were changed.');
  return testChecks.length ? undefined : notNeeded('The checks run no tests.');
}

/** All that needs a scratch copy. Whatever gets in the way becomes the reason why the work is not proven. */
async function crossCheck(request: EvidenceRequest, questions: Questions): Promise<Answers> {
  const { project, checkout, range, cache, signal, onProgress } = request;
  const { changes, definitions, testChecks, exemption } = questions;
  const oldChecks = editsOldTests(changes, definitions) ? testChecks : [];
  const lost: LostTest[] = [];
  if (exemption && oldChecks.length === 0) return { verdict: exemption, lost };

  const minutes = project.config.timeouts.evidenceMinutes;
  let obstacle = `The cross-checks took over ${plural(minutes, 'minute')}, the limit in timeouts.evidenceMinutes.`;
  try {
    const answers = await withinTime(minutes * 60_000, signal, (deadline) => {
      const options = { project, checkout, tree: range.to, cache, signal: deadline };
      return CrossChecks.use(testChecks, options, async (crossChecks) => {
        if (oldChecks.length) onProgress?.('running the old tests on the new source');
        for (const tests of oldChecks) lost.push(...(await findLostTests(crossChecks, tests, changes, definitions)));
        return exemption ? { verdict: exemption, lost: [] } : prove(crossChecks, questions, deadline, onProgress);
      });
    });
    signal.throwIfAborted();
    if (answers) return { ...answers, lost: [...lost, ...answers.lost] };
  } catch (error) {
    signal.throwIfAborted();
    obstacle = hasCode(error, 'no-evidence')
      ? messageOf(error)
      : `The cross-checks could not be run: ${oneLine(messageOf(error))}`;
  }
  return { verdict: { proof: exemption?.proof ?? 'unknown', reason: obstacle }, lost };
}

async function prove(
  crossChecks: CrossChecks,
  { changes, testChecks }: Questions,
  deadline: AbortSignal,
  onProgress: EvidenceRequest['onProgress'],
): Promise<Answers> {
  onProgress?.('running the tests without the change');
  const proof = await findProof(crossChecks, testChecks, changes);
  if (proof.suite) {
    onProgress?.('looking for untested changes');
    const checksMs = testChecks.reduce((sum, { run }) => sum + run.durationMs, 0);
    const untested = await findUntested(crossChecks, proof.suite, changes, { checksMs, deadline });
    return { verdict: { proof: 'proven', provingTests: proof.tests, ...untested }, lost: [] };
  }

  // The source itself may keep tests from running. The runs on the old source show that, and are in the cache.
  const lost = [];
  for (const suite of changes.some(changesTests) ? [] : proof.tried) {
    const { cases = [] } = await crossChecks.run(suite, oldSource(changes));
    lost.push(...noLongerPassing(cases, suite.run));
  }
  const untested = sourceHunks(changes).map(({ place }) => place);
  return { verdict: { proof: 'unproven', reason: proof.reason, untested }, lost };
}

/** Compares with the checks' runs from before the work, where there were any. It runs nothing. */
function lostSinceBaseline({ project, range, cache }: EvidenceRequest, testChecks: TestCheck[]): LostTest[] {
  return testChecks.flatMap(({ check, run }) => {
    const baseline = cache.entry(project, range.from, check).read(() => true);
    return noLongerPassing(baseline?.results?.cases ?? [], run);
  });
}
