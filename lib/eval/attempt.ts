import { existsSync, statSync } from 'node:fs';
import { cp, mkdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { hasCode } from '../base/errors.ts';
import type { Project } from '../base/project.ts';
import { EngineError } from '../engines/engine.ts';
import { createEngine } from '../engines/index.ts';
import type { EvidenceLevel, RunEvent, RunResult } from '../runs/events.ts';
import { finishRun } from '../runs/finish.ts';
import { Journal, newRunId, readEvents, runFiles } from '../runs/journal.ts';
import { Key } from '../runs/key.ts';
import { WaitsForAnswer } from '../runs/questions.ts';
import { Run } from '../runs/run.ts';
import { includeSandboxing } from '../runs/sandboxing.ts';
import type { Spend } from '../runs/spend.ts';
import type { TurnRecord } from '../runs/state.ts';
import { Stopped } from '../runs/stop.ts';
import { type Arm, runArm } from './arms.ts';
import { createCaseRepository, savePatch } from './case-repository.ts';
import { grade, type ValidCase } from './grader.ts';
import { type Origin, projectAt } from './origin.ts';

const MAX_NAMED_TESTS = 5;

/** The id of the attempt's own run, recorded once its repository is ready. */
const RUN_ID = new Key<string>('attempt-run');
const ENDING = new Key<Ending>('ending');
export const ATTEMPT = new Key<Attempt>('attempt');

/** What an arm says of its own work, and what that took. */
interface Ending extends Spend {
  /** The arm calls the work done. For `bare`, that is any turn that ends without an error. */
  passed: boolean;
  message: string;
  score: number | null;
  evidence?: EvidenceLevel;
  turns: number;
  seconds: number;
}

/** One arm's finished work on one case. */
export interface Attempt extends Ending {
  case: string;
  arm: string;
  solved: boolean;
  /** The first of the deciding tests that do not pass. */
  failedTests: string[];
  /** The folder with its patch, journal and prompts, from the report's folder. */
  folder: string;
}

export interface AttemptPlan {
  testCase: ValidCase;
  arm: Arm;
  /** Names the attempt's folders. It holds no hash, with which an agent could look the fix up. */
  name: string;
}

/** Where the attempts of one eval work, and where their records stay. */
export interface EvalFolders {
  work: string;
  report: string;
}

export function patchFileOf(reportFolder: string, attemptFolder: string): string {
  return join(reportFolder, attemptFolder, 'patch.diff');
}

/** Has an arm work on a case in a fresh repository, and grades what it leaves. `run` is the eval's, in a scope of its own. */
export function runAttempt(run: Run, origin: Origin, plan: AttemptPlan, folders: EvalFolders): Promise<Attempt> {
  const { testCase, arm, name } = plan;
  const patchFile = patchFileOf(folders.report, name);
  return run.once(ATTEMPT, async () => {
    const top = join(folders.work, name, basename(origin.checkout.top));
    const project = projectAt(origin, top);
    const ending = await run.once(ENDING, async () => {
      if (!run.recall(RUN_ID) || !existsSync(top)) {
        await createCaseRepository(origin, testCase.base, top);
        run.record(RUN_ID, newRunId(arm.kind));
      }
      const id = run.recall(RUN_ID) as string;
      const result = await runInCase(run, project, plan, id);
      await keepRecords(project.root, id, join(folders.report, name));
      await savePatch(origin, testCase.base, top, patchFile);
      return result;
    });

    const failing = statSync(patchFile).size
      ? await grade(origin, testCase, patchFile)
      : { ...testCase, passToPass: [] };
    const failedTests = [...failing.failToPass, ...failing.passToPass].slice(0, MAX_NAMED_TESTS);
    return { case: testCase.id, arm: arm.name, solved: failedTests.length === 0, failedTests, ...ending, folder: name };
  });
}

/** Runs the arm as a run of its own in the case's repository, on the eval's budget. */
async function runInCase(
  parent: Run,
  project: Project,
  { testCase, arm, name }: AttemptPlan,
  id: string,
): Promise<Ending> {
  const { budget, signal } = parent.context;
  const start = { workflow: 'eval-attempt', subject: name, input: { request: testCase.request }, roles: {} };
  const journal = await Journal.open(project.root, id, start);
  reportTo(parent, journal, name);
  const engine = createEngine(project);
  const run = new Run({ project, journal, engine, budget, signal }, {});

  let halt: unknown;
  const work = () =>
    runArm(run, arm, testCase.request).catch((error) => {
      if (signal.aborted || isNoFaultOfTheArm(error, journal)) halt = error;
      throw error;
    });
  const result = await finishRun(journal, work).finally(() => engine.close());
  includeSandboxing(parent.context.journal, journal.state);
  if (halt) throw halt;
  return endingOf(result, readEvents(project.root, id).events);
}

/** Such an error stops the eval, to be resumed, and does not count against the arm. A question does: nobody answers it. */
function isNoFaultOfTheArm(error: unknown, { state }: Journal): boolean {
  // Before any code is written, a refusal comes from the project's own checks.
  if (hasCode(error, 'sandbox-refused')) return !state.turns.some(({ step }) => step === 'implement');
  if (error instanceof Stopped) return !(error instanceof WaitsForAnswer);
  return (error instanceof EngineError && error.kind === 'set-up') || hasCode(error, 'disk-full', 'ENOSPC');
}

/** Charges an attempt's turns to the eval's run, and logs them there. */
function reportTo({ context, state }: Run, journal: Journal, name: string): void {
  const charge = ({ turn, costUsd, tokens, unreported }: TurnRecord) => {
    const key = `${journal.state.id}/${turn}`;
    const known = state.charges.get(key) ?? { costUsd: 0, tokens: 0 };
    if (costUsd > known.costUsd || tokens > known.tokens || unreported !== known.unreported)
      context.journal.append({ type: 'charge', key, costUsd, tokens, unreported });
  };
  // A kill may have fallen between the two journals.
  journal.state.turns.forEach(charge);
  journal.onEvent((event) => {
    if (event.type === 'usage' || event.type === 'turn-ended') journal.state.turns.forEach(charge);
    if (event.type === 'turn-started') context.journal.append({ type: 'log', text: `${name}: ${event.label}` });
  });
}

function endingOf(
  { outcome, message, score, evidence, costUsd, tokens, unpricedTokens, unreported, questions }: RunResult,
  events: RunEvent[],
): Ending {
  // The time before a `resumed` event is time in which nothing ran.
  const gaps = events.map(({ type, at }, index) =>
    type === 'resumed' ? 0 : Date.parse(at) - Date.parse(events[index - 1]?.at ?? at),
  );
  return {
    passed: outcome === 'passed',
    message: questions?.[0] ? `It asked: ${questions[0].text}` : message,
    score,
    evidence: evidence?.level,
    turns: events.filter(({ type }) => type === 'turn-started').length,
    costUsd,
    tokens,
    unpricedTokens,
    unreported,
    seconds: gaps.reduce((sum, gap) => sum + gap, 0) / 1000,
  };
}

async function keepRecords(root: string, id: string, to: string): Promise<void> {
  const { folder } = runFiles(root, id);
  const filter = (path: string) => path === folder || /\.(?:md|jsonl)$/.test(path);
  await mkdir(to, { recursive: true });
  if (existsSync(folder)) await cp(folder, to, { recursive: true, filter });
}
