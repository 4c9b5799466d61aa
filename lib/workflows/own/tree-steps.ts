// The steps of a project's own workflow that can change the working tree. Each is given a scope of its own.
import { join } from 'node:path';
import { portablePath, writeAtomic } from '../../base/files.ts';
import { type Command, runProgram } from '../../base/processes.ts';
import { canVerify, checkCommands, failedGates, gating, runChecks } from '../../evidence/checks.ts';
import { openCheckout, revision } from '../../repo/git.ts';
import { snapshot } from '../../repo/snapshot.ts';
import type { WorkflowResult } from '../../runs/events.ts';
import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import { openSandbox } from '../../sandbox/availability.ts';
import { ASSIGNMENT, BASELINE, type Baseline, type OrchInput, WORK } from '../orch/records.ts';
import { orchWorkflow } from '../orch/workflow.ts';
import { WorkingTree } from '../orch/working-tree.ts';
import { draftQuickTask } from '../quick.ts';
import { makeRequest } from '../request.ts';
import { enter } from '../workflow.ts';
import type { TreeStep } from './changes.ts';

const MAX_OUTPUT_CHARS = 1_000_000;
const TASK = new Key<string>('own-task');

/** Does `work`, and records what it changes as a coder's turn would, so that `undo` can take it back. */
export async function changeTree<Value>(run: Run, work: () => Promise<Value>): Promise<TreeStep & { value: Value }> {
  const checkout = await openCheckout(run.project.root);
  const baseline = await run.once(BASELINE, async (): Promise<Baseline> => {
    const [tree, head] = await Promise.all([snapshot(checkout), revision(checkout.top, 'HEAD')]);
    // Nobody knows yet whether a gate will follow, so the checks are not tried here, and all of them gate.
    return { tree, head, checks: gating(checkCommands(run.project)), configured: true };
  });
  const workingTree = await WorkingTree.open(run, checkout, baseline);
  const endTurn = await workingTree.beginTurn();
  const value = await work().finally(endTurn);
  return { baseline, value, tree: workingTree.work.tree, files: await workingTree.files(workingTree.work) };
}

export async function exec({ project, signal }: Run, command: Command) {
  const sandbox = await openSandbox(project, { installs: true });
  try {
    const { exitCode, startError, stdout, stderr, output } = await runProgram(sandbox?.wrap(command) ?? command, {
      cwd: project.root,
      timeoutMs: project.config.timeouts.checkMinutes * 60_000,
      maxOutputChars: MAX_OUTPUT_CHARS,
      signal,
    });
    if (startError) throw new Error(`${command[0]} cannot be started (${startError})`);
    const refusals = exitCode === 0 ? [] : (sandbox?.refusalsIn(output) ?? []);
    return { ok: exitCode === 0, stdout, stderr: [stderr, ...refusals].join('\n') };
  } finally {
    await sandbox?.close();
  }
}

export async function check(run: Run): Promise<TreeStep> {
  const checks = gating(run.project.config.verify ?? checkCommands(run.project));
  const { value: results, ...step } = await changeTree(run, () => runChecks(run.project, checks, run.signal));
  const issues = failedGates(results).map(({ command, output }) => ({ text: `\`${command}\` fails:\n${output}` }));
  const green = results.length ? 'The checks pass.' : 'The project has no checks.';
  const result: WorkflowResult = issues.length
    ? { outcome: 'below-threshold', message: 'The checks fail.', issues }
    : { outcome: 'passed', message: green, verified: canVerify(results) };
  return { ...step, judged: { ...result, isReview: false } };
}

/** Runs /orch. Given `unreviewed`, it begins by judging the changes since then. */
export async function orch(
  run: Run,
  on: { task: string } | { text: string },
  unreviewed?: Baseline,
): Promise<TreeStep> {
  const task = await run.once(TASK, () => ('task' in on ? on.task : writeTask(run, on.text)));
  const documents = run.documents();
  const found = documents.findTask(task);
  const input: OrchInput = { task: found.path, plan: 'task' in on ? documents.planOf(found)?.path : undefined };
  const earlier = unreviewed && { earlier: { baseline: unreviewed, issues: [] }, judgeFirst: true };
  const result = await enter(orchWorkflow, run, { ...input, ...earlier });
  const { tree: from, head, checks, configured } = run.recall(ASSIGNMENT) as Baseline;
  return {
    baseline: { tree: from, head, checks, configured },
    tree: run.recall(WORK)?.tree ?? from,
    files: result.files ?? [],
    judged: { ...result, isReview: true },
  };
}

/** The task stays in the run's folder, since it is no item on the user's list. */
async function writeTask(run: Run, words: string): Promise<string> {
  const { text } = draftQuickTask(run.documents(), makeRequest(words));
  const file = join(run.context.journal.files.folder, `task-${TASK.all(run.state).length + 1}.md`);
  await writeAtomic(file, text);
  return portablePath(run.project.root, file);
}
