import { UsageError } from '../base/errors.ts';
import { decisionOn } from '../runs/decisions.ts';
import { findRun, isRunning, isSuperseded, listRuns } from '../runs/history.ts';
import { openQuestions } from '../runs/questions.ts';
import type { RunState } from '../runs/state.ts';

/** The runs that wait for an answer, newest first. */
export function waitingRuns(root: string, runs = listRuns(root)): RunState[] {
  return runs.filter(
    (run) =>
      openQuestions(run).length && !isRunning(root, run.id) && !isSuperseded(run, runs) && !decisionOn(root, run.id),
  );
}

/** The waiting run that `name` means, or the only one. */
export function findWaiting(root: string, name: string | undefined): RunState {
  if (name) {
    const run = findRun(root, name);
    if (openQuestions(run).length) return run;
    throw new UsageError('no-question', `Run ${run.id} waits for no answer. \`lemnos status\` shows where it stands.`);
  }
  const [only, ...others] = waitingRuns(root);
  if (!only) throw new UsageError('no-question', 'No run waits for an answer. `lemnos status` lists the runs.');
  if (others.length === 0) return only;
  const lines = [only, ...others].map((run) => `--run ${run.id}: ${openQuestions(run)[0]?.text}`);
  throw new UsageError('ambiguous-run', `Several runs wait for an answer. Add one of these:\n${lines.join('\n')}`);
}
