import { listed } from '../../base/text.ts';
import { type CheckResult, failedGates } from '../../evidence/checks.ts';
import { deletedLandedLines, lostLandedLines } from '../../evidence/findings/landed-lines.ts';
import type { Finding } from '../../evidence/gather.ts';
import type { Issue } from '../../runs/events.ts';
import { CODE_GATE, judge, settingsOf, unreviewed } from '../gate.ts';
import { obstaclesIn, withRulings, withVerdicts } from './answers.ts';
import { currentChecks, currentCommands } from './assignment.ts';
import { checkInBrowser } from './browser.ts';
import { checkWork } from './checking.ts';
import { askCoder } from './coder.ts';
import type { CoderReply } from './coder-reply.ts';
import type { OrchContext } from './context.ts';
import { basisOf, earlierReview } from './earlier-review.ts';
import { objectionFinding } from './plan-objection.ts';
import { demandForProof, evidenceOn, missingProof } from './proof.ts';
import type { CodeRound, Work } from './records.ts';
import { isUnderReview, reviewWork, type Submission } from './review.ts';
import { tamperingFindings } from './tampering.ts';

const NOTHING_CHANGED = 'No file was changed. The work must be in the working tree, not only in the reply.';

/** One round: the coder's turn if it has one, the checks, the evidence and the review. Each step can end it. */
export async function playRound(
  context: OrchContext,
  { coded, isLast }: { coded: boolean; isLast: boolean },
): Promise<CodeRound> {
  const { run, assignment, workingTree, rounds } = context;
  const round = rounds.length + 1;
  const turnsBefore = run.state.turns.length;
  const { disputes = [], ...claims } = claimsOf(context, coded ? await askCoder(context) : undefined);
  // A turn ends with a look at the tree, unless it was only replayed.
  if (run.state.turns.length === turnsBefore) await workingTree.look();

  const checks = currentChecks(assignment, run.project);
  const settings = { ...settingsOf(CODE_GATE, run.project.config), checks: currentCommands(assignment, run.project) };
  const isEmpty = (await workingTree.files(workingTree.work)).length === 0;
  claims.claimsNoChange ||= isEmpty && context.input.onlyVerifies;
  const isWorthJudging = !isEmpty || claims.claimsNoChange || claims.planObjection;
  const inBrowser =
    isWorthJudging && run.project.config.browser ? (work: Work) => checkInBrowser(context, work, claims) : undefined;
  const { results, checked, unsettled } = await checkWork(context, isWorthJudging ? checks : [], round, inBrowser);
  const { work } = workingTree;
  const { tree, base, outsideEdits, mixedEdits } = work;
  const files = await workingTree.files(work);
  const tampering = tamperingFindings(run, files);
  const facts = {
    tree,
    base,
    outsideEdits,
    mixedEdits,
    coded,
    ...claims,
    files,
    results,
    unsettled,
    requirements: [],
    remarks: [],
  };
  const fail = (problems: string[], findings: Finding[]): CodeRound => ({
    ...facts,
    findings: withRulings(numbered(findings)),
    verdict: { ...unreviewed(CODE_GATE, round, [...problems, ...findings.map(({ text }) => text)]), tree, settings },
  });

  if (claims.needsPlan) return fail([], tampering);
  if (!isWorthJudging) return fail([NOTHING_CHANGED], tampering);
  const failures = failedGates(results);
  // An objection to the plan can be ruled on before any code is written, whatever the checks say.
  const isOnlyObjection = isEmpty && claims.planObjection !== undefined;
  if (failures.length && !isOnlyObjection) return fail(failures.map(describeFailure), tampering);

  const evidence = await evidenceOn(context, checked, checks);
  const { mergedWork } = context.input.earlier ?? {};
  const lost = mergedWork ? await lostLandedLines(workingTree.checkout, mergedWork, workingTree.range(base, tree)) : [];
  const findings = [...evidence.findings, ...tampering, ...deletedLandedLines(lost)];
  const demand = (await isUnderReview(context, round, tree)) ? undefined : demandForProof(context, evidence, isLast);
  if (demand) return { ...fail([demand], findings), evidence, askedForProof: true };

  const toRuleOn = numbered([...findings, ...objectionFinding(claims.planObjection)]);
  const submission = { round, work, files, ...claims, disputes, results, evidence, findings: toRuleOn, settings };
  const obstacles = [
    ...missingProof(context, evidence),
    ...(isOnlyObjection ? [{ text: NOTHING_CHANGED, blocking: true }] : []),
  ];
  return { ...facts, ...(await judgeSubmission(context, submission, obstacles)), evidence, planObjection: undefined };
}

/** What the coder says of the work. A round without a turn keeps what it said before. */
function claimsOf({ rounds, input, assignment }: OrchContext, reply: CoderReply | undefined) {
  const { summary, claimsNoChange, planObjection } = rounds.at(-1) ?? input.earlier?.reviewed ?? {};
  const { browse } = rounds.at(-1) ?? input.earlier ?? {};
  if (!reply) return { summary, claimsNoChange, planObjection, browse, disputes: [] };
  return {
    summary: reply.summary,
    claimsNoChange: reply.status === 'no-change',
    planObjection: reply.status === 'plan-wrong' && assignment.plan ? reply.summary : planObjection,
    needsPlan: reply.status === 'plan-wrong' && input.assumedSmall,
    browse: reply.browse ?? browse,
    browseProblem: reply.browseProblem,
    disputes: reply.disputes,
  };
}

/** Has the work reviewed, ticks what the reviewer confirms, and gives the verdict. */
async function judgeSubmission(context: OrchContext, submission: Submission, obstacles: Issue[]) {
  const { round, work, findings, settings } = submission;
  const basis = basisOf(context, submission);
  const { review, remarks } =
    (await earlierReview(context, submission, basis)) ?? (await reviewWork(context, submission));
  await context.ticks.set(context.ticks.ticked(), review.completed ?? []);
  const answered = { findings: withRulings(findings, review), requirements: withVerdicts(context, review) };
  const issues = [...review.issues, ...obstaclesIn(answered), ...obstacles];
  const verdict = { ...judge(CODE_GATE, round, { ...review, issues }, settings), tree: work.tree };
  return { ...answered, review, basis, remarks, verdict };
}

function numbered(findings: Finding[]): Submission['findings'] {
  return findings.map((finding, index) => ({ id: `F${index + 1}`, ...finding }));
}

function describeFailure({ command, failedTests = [], noTests }: CheckResult): string {
  if (noTests) return `The check \`${command}\` found no tests to run.`;
  return `The check \`${command}\` fails${failedTests.length ? `: ${listed(failedTests)}` : ''}.`;
}
