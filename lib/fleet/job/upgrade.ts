import { canVerify } from '../../evidence/checks.ts';
import type { Run } from '../../runs/run.ts';
import { ASSIGNMENT, CODE_ROUND } from '../../workflows/orch/records.ts';
import { upgradeFromVersion1 as upgradeOrch } from '../../workflows/orch/upgrade.ts';
import { CODE_VERDICT, MOVE } from './keys.ts';

/** Version 1 found the verdict on the code by running the finished stages again. This records it. */
export function upgradeFromVersion1(run: Run): void {
  const visit = MOVE.all(run.state).findLastIndex(({ from }) => from === 'implementation') + 1;
  if (!visit) return;
  const implementation = run.within(`${visit}-implementation`);
  upgradeOrch(implementation);
  const last = CODE_ROUND.all(run.state).at(-1);
  if (!last) return;
  const { verdict, tree, results } = last;
  const verified = verdict.passed && canVerify(results) && !implementation.recall(ASSIGNMENT)?.unverifiable;
  run.record(CODE_VERDICT, { tree: verdict.passed ? tree : undefined, score: verdict.score, verified });
}
