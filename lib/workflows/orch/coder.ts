import { oneLine, truncate } from '../../base/text.ts';
import { failedGates } from '../../evidence/checks.ts';
import { reviewablePatch } from '../../repo/diff.ts';
import { describeVerdict } from '../../runs/describe.ts';
import { watchForTampering } from '../../runs/tampering.ts';
import { currentChecks } from './assignment.ts';
import type { OrchContext } from './context.ts';

const MAX_SUMMARY_CHARS = 4000;
const MAX_TRIED_CHARS = 400;
/** The coder can open the files, so it gets less of the diff than a reviewer does. */
const MAX_PATCH_CHARS = 20_000;

/** The name of the coder's step in the next round. */
export function coderStep({ rounds, input }: OrchContext): { step: string; round: number } {
  return { step: rounds.length || input.earlier?.issues.length ? 'fix' : 'implement', round: rounds.length + 1 };
}

/** Gives the coder its turn, and returns its account. What it did is read from the tree, never from that account. */
export function askCoder(context: OrchContext): Promise<string> {
  const { run, assignment } = context;
  const name = coderStep(context);
  const data = { ...assignment, checks: currentChecks(assignment, run.project) };
  return run.ask({
    ...name,
    role: 'coder',
    access: 'write',
    prompt: async () =>
      name.step === 'fix'
        ? run.render('templates/fix', { ...data, ...(await repairOf(context)) }, ['work-so-far'])
        : run.render('commands/orch', data),
    read: (reply) => truncate(reply.trim(), MAX_SUMMARY_CHARS),
    guard: () => guard(context),
  });
}

/** What the coder is to fix, and what it has done so far. */
async function repairOf({ rounds, input, workingTree }: OrchContext) {
  const last = rounds.at(-1);
  const failures = failedGates(last?.results ?? []);
  const { base, tree } = await workingTree.look();
  // A score that falls short on remarks alone can only be raised by answering them.
  const named = last && (last.verdict.issues.length ? last.verdict.issues : last.remarks);
  return {
    failures,
    issues: failures.length ? [] : (named ?? input.earlier?.issues),
    scores: typeof last?.verdict.score === 'number' ? last.verdict.scores : undefined,
    patch: await reviewablePatch(workingTree.checkout, workingTree.range(base, tree), MAX_PATCH_CHARS),
    tried: rounds
      .filter(({ coded }) => coded)
      .map(({ verdict, summary = '' }) => ({
        round: verdict.round,
        summary: truncate(oneLine(summary), MAX_TRIED_CHARS),
        result: describeVerdict(verdict),
      })),
  };
}

/** A coder may not tick its own work, or change what judges it. */
async function guard({ run, assignment, workingTree, ticks }: OrchContext): Promise<() => Promise<void>> {
  const { task, plan, architecture } = assignment;
  const documents = [task, ...task.specifications, plan, architecture].flatMap((source) => source?.path ?? []);
  const ticked = ticks.ticked();
  const endTurn = await workingTree.beginTurn();
  const endWatch = watchForTampering(run.context, documents);
  return async () => {
    endWatch();
    await ticks.set(ticked);
    await endTurn();
  };
}
