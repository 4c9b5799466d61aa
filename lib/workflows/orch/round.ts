import { listed } from '../../base/text.ts';
import { type CheckResult, failedGates } from '../../evidence/checks.ts';
import { CODE_GATE, judge, settingsOf, unreviewed } from '../gate.ts';
import { obstaclesIn, withRulings, withVerdicts } from './answers.ts';
import { currentChecks } from './assignment.ts';
import { checkWork } from './checking.ts';
import { askCoder } from './coder.ts';
import type { OrchContext } from './context.ts';
import { basisOf, earlierReview } from './earlier-review.ts';
import { demandForProof, evidenceOn, missingProof } from './proof.ts';
import type { CodeRound } from './records.ts';
import { isUnderReview, reviewWork } from './review.ts';
import { tamperingFindings } from './tampering.ts';

const NOTHING_CHANGED = 'No file was changed. The work must be in the working tree, not only in the reply.';

/** One round: the coder's turn if it has one, the checks, the evidence and the review. Each step can end it. */
export async function playRound(
  context: OrchContext,
  { coded, isLast }: { coded: boolean; isLast: boolean },
): Promise<CodeRound> {
  const { run, assignment, workingTree, rounds, ticks } = context;
  const round = rounds.length + 1;
  const summary = coded ? await askCoder(context) : (rounds.at(-1) ?? context.input.earlier?.reviewed)?.summary;

  const checks = currentChecks(assignment, run.project);
  const settings = { ...settingsOf(CODE_GATE, run.project.config), checks: checks.map(({ command }) => command) };
  const hasWork = (await workingTree.files(await workingTree.look())).length > 0;
  const { results, checked } = hasWork
    ? await checkWork(context, checks, round)
    : { results: [], checked: workingTree.work };
  const { work } = workingTree;
  const { tree, base, outsideEdits } = work;
  const files = await workingTree.files(work);
  const tampering = tamperingFindings(run, files);
  const facts = {
    tree,
    base,
    outsideEdits,
    coded,
    summary,
    files,
    results,
    findings: [],
    requirements: [],
    remarks: [],
  };
  const fail = (problems: string[], more: Partial<CodeRound> = {}): CodeRound => ({
    ...facts,
    ...more,
    verdict: { ...unreviewed(CODE_GATE, round, problems), tree, settings },
  });

  if (!hasWork) return fail([NOTHING_CHANGED]);
  const failures = failedGates(results);
  if (failures.length) return fail(failures.map(describeFailure));

  const evidence = await evidenceOn(context, checked, checks);
  const demand = (await isUnderReview(context, round, tree)) ? undefined : demandForProof(context, evidence, isLast);
  const findings = [...evidence.findings, ...tampering].map((finding, index) => ({ id: `F${index + 1}`, ...finding }));
  if (demand)
    return fail([demand, ...findings.map(({ text }) => text)], {
      evidence,
      askedForProof: true,
      findings: withRulings(findings),
    });

  const submission = { round, work, files, summary, results, evidence, findings, settings };
  const basis = basisOf(context, submission);
  const { review, remarks } =
    (await earlierReview(context, submission, basis)) ?? (await reviewWork(context, submission));
  await ticks.set(ticks.ticked(), review.completed ?? []);
  const answered = { findings: withRulings(findings, review), requirements: withVerdicts(context, review) };
  const issues = [...review.issues, ...obstaclesIn(answered), ...missingProof(context, evidence)];
  const verdict = { ...judge(CODE_GATE, round, { ...review, issues }, settings), tree };
  return { ...facts, ...answered, evidence, review, basis, remarks, verdict };
}

function describeFailure({ command, failedTests = [], noTests }: CheckResult): string {
  if (noTests) return `The check \`${command}\` found no tests to run.`;
  return `The check \`${command}\` fails${failedTests.length ? `: ${listed(failedTests)}` : ''}.`;
}
