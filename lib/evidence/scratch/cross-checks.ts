import { LemnosError } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { packageScripts } from '../../repo/command-steps.ts';
import type { Checkout } from '../../repo/git.ts';
import type { Edit } from '../changes/edits.ts';
import type { CheckCache } from '../check-cache.ts';
import type { Check, CheckRun } from '../checks.ts';
import { idsOf } from '../reports/test-case.ts';
import { runCheck } from '../run-check.ts';
import { ScratchCopy } from './copy.ts';
import { linkDependencies, relocate } from './dependencies.ts';
import { copyPaths, sortIgnored } from './ignored-files.ts';

/** A check that runs tests, and its green run in the user's tree. */
export interface TestCheck {
  check: Check;
  run: CheckRun;
}

/** What the copy is given besides the tree and the installed packages. */
interface Setup {
  copied: string[];
  /** Whether `npm run build` comes before each run. */
  builds: boolean;
}

/** Tests that are green in the copy with the whole change, so that a red run of them means something. */
export interface Suite extends TestCheck {
  /** The test files that it is narrowed to. */
  only: string[] | undefined;
  setup: Setup;
  /** The green run in the copy. */
  control: CheckRun;
}

interface Options {
  project: Project;
  checkout: Checkout;
  /** The tree under review. */
  tree: string;
  cache: CheckCache;
  signal: AbortSignal;
}

/** Commands that would change the user's Python environment, which the copy therefore does not borrow. */
const INSTALLS_PYTHON = /\b(?:uv sync|(?:poetry|pdm) install|-m venv)\b/;
/** Commands that install into environments of their own, for which pip must really install. */
const MAKES_ENVIRONMENTS = /\b(?:tox|nox|hatch|-m venv)\b/;

/** Runs the project's tests on variants of the tree under review, in a scratch copy. */
export class CrossChecks {
  readonly #options: Options;
  readonly #copy: ScratchCopy;
  readonly #project: Project;
  readonly #suites = new Map<string, Suite | undefined>();
  #env: Record<string, string> = {};
  #dependencies: string[] = [];
  #setups: Setup[] = [];
  #current: Setup | undefined;

  private constructor(options: Options, copy: ScratchCopy) {
    this.#options = options;
    this.#copy = copy;
    this.#project = { ...options.project, root: copy.root };
  }

  /** Prepares a scratch copy for `checks`, and removes it after `work`. */
  static use<T>(checks: TestCheck[], options: Options, work: (crossChecks: CrossChecks) => Promise<T>): Promise<T> {
    return ScratchCopy.use(options.checkout, options.tree, options.signal, async (copy) => {
      const crossChecks = new CrossChecks(options, copy);
      await crossChecks.#prepare(checks.map(({ check }) => check.command).join('\n'));
      return work(crossChecks);
    });
  }

  /**
   * The check's tests, narrowed to those of `files` that it ran in the user's tree where that is possible.
   * Undefined when the copy cannot be made green.
   */
  async suite(tests: TestCheck, files: string[] = []): Promise<Suite | undefined> {
    const only = filesRun(tests, files);
    const narrowed = only.length > 0 && tests.run.cases?.some(({ file = '' }) => !only.includes(file));
    return (narrowed && (await this.#greenSuite(tests, only))) || this.#greenSuite(tests, undefined);
  }

  /** Runs a suite on the tree under review, with `edits` made to it. */
  async run(suite: Omit<Suite, 'control'>, edits: Edit[], signal = this.#options.signal): Promise<CheckRun> {
    const { check, only, setup } = suite;
    const tree = await this.#copy.treeWith(edits);
    await this.#checkOut(tree, setup);
    const env = { ...this.#env, LEMNOS_SCRATCH_SETUP: String(this.#setups.indexOf(setup)) };
    if (setup.builds) await runCheck(this.#project, { command: 'npm run build', gates: false }, signal, { env });
    const command = relocate(check.command, this.#copy.relocation);
    return this.#options.cache.run(this.#project, tree, { ...check, command }, signal, { env, only });
  }

  async #prepare(commands: string): Promise<void> {
    const { project, checkout, tree, signal } = this.#options;
    const { dependencies, files, folders } = sortIgnored(checkout.top, await this.#copy.untracked());
    this.#dependencies = dependencies.filter(
      (path) => path.includes('node_modules') || !INSTALLS_PYTHON.test(commands),
    );
    this.#env = await this.#copy.environment();
    if (MAKES_ENVIRONMENTS.test(commands)) this.#env.PIP_DRY_RUN = '0';

    // The less that is copied, the less can be stale, so each set-up is tried only when those before it are red.
    const builds = folders.length > 0 && 'build' in packageScripts(project.root);
    this.#setups = [
      { copied: [], builds: false },
      ...(files.length || builds ? [{ copied: files, builds }] : []),
      ...(folders.length ? [{ copied: [...files, ...folders], builds }] : []),
    ];
    await this.#copy.checkOut(tree, []);
    await copyPaths(await this.#copy.submodules(), this.#copy.relocation, signal);
    for (const path of this.#dependencies) await linkDependencies(path, this.#copy.relocation);
  }

  async #checkOut(tree: string, setup: Setup): Promise<void> {
    const isSame = setup === this.#current;
    await this.#copy.checkOut(tree, [...this.#dependencies, ...(isSame ? setup.copied : [])]);
    this.#current = undefined;
    if (!isSame) await copyPaths(setup.copied, this.#copy.relocation, this.#options.signal);
    this.#current = setup;
  }

  /** The tests with the first set-up under which they are green in the copy, if there is one. */
  async #greenSuite(tests: TestCheck, only: string[] | undefined): Promise<Suite | undefined> {
    const key = JSON.stringify([tests.check.command, only]);
    if (this.#suites.has(key)) return this.#suites.get(key);
    this.#suites.set(key, undefined);
    for (const setup of this.#setups) {
      const control = await this.run({ ...tests, only, setup }, []);
      if (control.timedOut) break;
      if (!control.passed && control.refusal) throw noEvidence(`${notGreen(tests).message} ${control.refusal}`);
      if (!isFaithful(control, tests.run)) continue;
      this.#suites.set(key, { ...tests, check: withoutMendedFailures(tests, control), only, setup, control });
      break;
    }
    return this.#suites.get(key);
  }
}

export function filesRun({ run }: TestCheck, files: string[]): string[] {
  const ran = new Set(run.cases?.map(({ file }) => file));
  return files.filter((file) => ran.has(file));
}

/** The error for what keeps the cross-checks from an answer. Its message becomes the evidence's `reason`. */
export function noEvidence(reason: string): LemnosError {
  return new LemnosError('no-evidence', reason);
}

export function notGreen({ check }: TestCheck): LemnosError {
  return noEvidence(`\`${check.command}\` is not green in a scratch copy of the project.`);
}

/** The check, without its excuse for the known failures that the change mends. Those are the tests that need it. */
function withoutMendedFailures({ check, run }: TestCheck, control: CheckRun): Check {
  const failing = new Set([...idsOf(run.cases, 'failed'), ...idsOf(control.cases, 'failed')]);
  return { ...check, knownFailures: check.knownFailures?.filter((id) => failing.has(id)) };
}

/** A copy in which tests go unfound, or are skipped for want of a file, is green for the wrong reason. */
function isFaithful(control: CheckRun, original: CheckRun): boolean {
  const passed = idsOf(original.cases, 'passed');
  const isSkipped = [...idsOf(control.cases, 'skipped')].some((id) => passed.has(id));
  return control.passed && !isSkipped && (passed.size === 0 || idsOf(control.cases, 'passed').size > 0);
}
