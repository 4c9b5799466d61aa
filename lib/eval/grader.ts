import type { Project } from '../base/project.ts';
import { oneLine } from '../base/text.ts';
import { type Change, changesSource, changesTests, readChanges } from '../evidence/changes/changes.ts';
import { reachOf } from '../evidence/check-reach.ts';
import { type Check, projectChecks } from '../evidence/checks.ts';
import { idsOf } from '../evidence/reports/test-case.ts';
import { runCheck, runsTests } from '../evidence/run-check.ts';
import { ScratchCopy } from '../evidence/scratch/copy.ts';
import { copyPaths } from '../evidence/scratch/ignored-files.ts';
import { git, nulSeparated, openCheckout, tryGit } from '../repo/git.ts';
import { withIndexCopy } from '../repo/snapshot.ts';
import { type Case, unfit } from './history.ts';
import { copyInstalled } from './installed.ts';
import { type Origin, projectAt, runSetup } from './origin.ts';
import { editsToTest } from './tested-tree.ts';

const SHOWN_OUTPUT_CHARS = 200;

/** The ids of the tests that decide a case, under SWE-bench's names. */
export interface Expectation {
  /** The tests that fail before the real fix, and pass after it. */
  failToPass: string[];
  /** The tests that pass both before and after it. */
  passToPass: string[];
}

export interface ValidCase extends Case, Expectation {}

/** Finds the tests that decide a case. Throws an `unfit-case` error when no test tells its fix from no change. */
export function validate(origin: Origin, testCase: Case): Promise<ValidCase> {
  return Grader.use(origin, testCase, async (grader) => {
    const { reference } = grader;
    if (!reference.some(changesSource)) throw unfit('It changes no source.');
    if (!testCase.testPatch && !reference.some(changesTests)) throw unfit('It changes no test.');
    const after = await grader.run(reference);
    if (after.passed.size === 0)
      throw unfit(`No test passes with its fix. The output ends: ${oneLine(after.output).slice(-SHOWN_OUTPUT_CHARS)}`);
    const before = await grader.run([]);
    const isNeeded = (id: string) => !before.passed.has(id);
    if (![...after.passed].some(isNeeded)) throw unfit('No test fails before its fix and passes after it.');

    // A second run leaves out tests that are flaky, or whose names change from run to run.
    const again = await grader.run(reference);
    const steady = [...after.passed].filter((id) => again.passed.has(id));
    if (!steady.some(isNeeded)) throw unfit('The tests that need its fix are flaky.');
    return { ...testCase, failToPass: steady.filter(isNeeded), passToPass: steady.filter((id) => !isNeeded(id)) };
  });
}

/** The deciding tests that do not pass with the patch in `patchFile`. A test that is missing or skipped does not pass. */
export function grade(origin: Origin, testCase: ValidCase, patchFile: string): Promise<Expectation> {
  return Grader.use(origin, testCase, async (grader) => {
    const work = await grader.changesOf(patchFile);
    const stillFailing = async ({ failToPass, passToPass }: Expectation) => {
      const { passed } = await grader.run(work);
      const fails = (id: string) => !passed.has(id);
      return { failToPass: failToPass.filter(fails), passToPass: passToPass.filter(fails) };
    };
    const failing = await stillFailing(testCase);
    // Old tests get a second run where they alone are in the way, so that a flaky one does not decide.
    return failing.failToPass.length === 0 && failing.passToPass.length > 0 ? stillFailing(failing) : failing;
  });
}

/** Runs a case's hidden tests in a scratch copy, which no agent has worked in. */
class Grader {
  /** The changes of the real fix, tests included. */
  reference: Change[] = [];
  readonly #origin: Origin;
  readonly #base: string;
  readonly #copy: ScratchCopy;
  readonly #project: Project;
  #checks: Check[] = [];
  #checkScripts: string[] = [];
  #testPaths: string[] = [];
  #kept: string[] = [];

  private constructor(origin: Origin, base: string, copy: ScratchCopy) {
    this.#origin = origin;
    this.#base = base;
    this.#copy = copy;
    this.#project = projectAt(origin, copy.top);
  }

  static use<Result>(origin: Origin, testCase: Case, work: (grader: Grader) => Promise<Result>): Promise<Result> {
    return ScratchCopy.use(origin.checkout, testCase.base, origin.signal, async (copy) => {
      const grader = new Grader(origin, testCase.base, copy);
      await grader.#prepare(testCase);
      return work(grader);
    });
  }

  async changesOf(patchFile: string): Promise<Change[]> {
    return this.#changesTo(await this.#patched(this.#base, { file: patchFile }));
  }

  /** Runs the reference's tests on the source of `work`. A check that names no tests counts as one test. */
  async run(work: Change[]): Promise<{ passed: Set<string>; output: string }> {
    const edits = editsToTest({ reference: this.reference, work, testPaths: this.#testPaths });
    await this.#copy.checkOut(await this.#copy.treeWith(edits), this.#kept);
    const passed = new Set<string>();
    const failedSetup = await runSetup(this.#origin, this.#project);
    if (failedSetup !== undefined) return { passed, output: failedSetup };
    let output = '';
    for (const [at, check] of this.#checks.entries()) {
      const result = await runCheck(this.#project, check, this.#origin.signal);
      const ids = result.cases ? idsOf(result.cases, 'passed') : result.passed ? ['the whole check'] : [];
      // Two checks may each have a test of the same name.
      for (const id of ids) passed.add(this.#checks.length > 1 ? `check ${at + 1} > ${id}` : id);
      output = [result.output, result.refusal ?? []].flat().join('\n');
    }
    return { passed, output };
  }

  async #prepare({ commit, patch, testPatch }: Case): Promise<void> {
    const { checkout, installed, signal } = this.#origin;
    const { top } = this.#copy;
    const withTests = commit ? this.#base : await this.#patched(this.#base, { text: testPatch });
    const reference = commit ?? (await this.#patched(withTests, { text: patch }));
    this.#testPaths = nulSeparated(await git(top, ['diff-tree', '-r', '--name-only', '-z', this.#base, withTests]));

    await this.#copy.checkOut(reference, []);
    const submodules = await this.#copy.submodules();
    await copyPaths(submodules, { from: checkout.top, to: top }, signal);
    await copyInstalled(installed, top, signal);
    this.#kept = [...installed.folders, ...installed.versionFiles, ...submodules];

    this.#checks = projectChecks(this.#project).filter((check) => runsTests(this.#project, check));
    if (this.#checks.length === 0) throw unfit('No check runs tests. Name one under "verify" in the config.');
    const commands = this.#checks.map(({ command }) => command);
    this.#checkScripts = reachOf(this.#project.root, commands).programs;
    this.reference = await this.#changesTo(reference);
  }

  async #changesTo(tree: string): Promise<Change[]> {
    const checkout = { ...(await openCheckout(this.#copy.top)), prefix: this.#origin.checkout.prefix };
    return readChanges(checkout, { from: this.#base, to: tree, ignoring: [] }, this.#checkScripts);
  }

  #patched(tree: string, { file = '-', text }: { file?: string; text?: string }): Promise<string> {
    const { top } = this.#copy;
    return withIndexCopy(undefined, async (env) => {
      await git(top, ['read-tree', tree], { env });
      const args = ['apply', '--cached', '--whitespace=nowarn', file];
      const { ok, stderr } = await tryGit(top, args, { env, input: text?.replace(/\n?$/, '\n') });
      if (!ok) throw unfit(`A patch does not apply: ${oneLine(stderr)}`);
      return git(top, ['write-tree'], { env });
    });
  }
}
