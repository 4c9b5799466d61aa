import { portablePath, writeAtomic } from '../../base/files.ts';
import { listed, oneLine, plural } from '../../base/text.ts';
import { canVerify, failedGates } from '../../evidence/checks.ts';
import { formatScore } from '../../runs/describe.ts';
import type { EvidenceSummary, WorkflowResult } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import { isRefactoring } from './assignment.ts';
import { runFolderOf, screenshotsIn } from './browser.ts';
import type { OrchContext } from './context.ts';
import { isEmptyTwice, isStuck } from './progress.ts';
import { type CodeRound, type OrchInput, REVISED_PLAN } from './records.ts';

const MAX_TESTS_SHOWN = 5;

/** The result of a run that leaves the work of `kept`, with its report. */
export async function handOver(context: OrchContext, kept: CodeRound): Promise<WorkflowResult> {
  const { run, assignment, workingTree } = context;
  const { verdict, files, results, requirements, summary } = kept;
  const isCurrent = !kept.unsettled && (workingTree.work.outsideEdits === kept.outsideEdits || verdict.passed);
  const isGreen = isCurrent && (files.length > 0 || verdict.passed) && failedGates(results).length === 0;
  const isUiUnseen = assignment.unverifiable || (assignment.changesUi && !results.some(({ evidence }) => evidence));
  const verified = isGreen && canVerify(results) && !isUiUnseen;
  const evidence = evidenceOf(context, kept, isGreen);
  const report = reportOn(context, kept, evidence);

  const file = run.context.journal.files.report;
  const screenshots = screenshotsIn(results);
  const gallery = screenshots.length ? `\n${run.render('templates/gallery', { screenshots })}` : '';
  await writeAtomic(file, `${report}\n${gallery}`);
  const reportFile = run.context.ticket ? undefined : portablePath(run.project.root, file);
  const diff =
    REVISED_PLAN.all(run.state)
      .flatMap((revised) => revised?.diff ?? [])
      .join('') || undefined;
  const facts = { score: verdict.score, files, verified, evidence, requirements, summary, report, reportFile, diff };
  if (!verdict.passed) return { ...facts, ...shortfall(context, kept) };

  await workingTree.release();
  const passed = `The code passed ${verified ? 'its checks and ' : ''}review with ${formatScore(verdict.score ?? 0)}`;
  const isUnneeded = kept.evidence?.proof === 'unproven';
  const caveats = [!verified && 'is unverified', isUnneeded && 'no test needs this change'].filter(Boolean);
  const message = `${passed}${caveats.length ? `, but ${caveats.join(', and ')}` : ''}.${files.length ? outsideFleet(run, ' It is in your working tree, uncommitted.') : ' No change was needed.'}`;
  return { ...facts, outcome: 'passed', message, next: ['git', 'status'] };
}

/** The result for a task that was finished before the run. Nothing is judged, so nothing is called verified. */
export function alreadyFinished(run: Run, { task }: OrchInput): WorkflowResult {
  const name = run.documents().shortName(task);
  return {
    outcome: 'passed',
    message: `${task} is finished already, so nothing was spent. Say what to change, or add --fresh to do it all again.`,
    next: ['orch', name, '--revise', '<what to change>'],
  };
}

function shortfall({ run, assignment, rounds }: OrchContext, { verdict, summary, files }: CodeRound): WorkflowResult {
  const task = run.documents().shortName(assignment.task.path);
  const last = rounds.at(-1);
  if (last?.needsPlan) {
    const advice = outsideFleet(run, ' Write one with /auto_plan.');
    const message = `The coder finds this too large to do without a plan.${advice} It says: ${oneLine(last.summary || 'nothing.')}`;
    return { outcome: 'below-threshold', message, issues: verdict.issues, next: ['plan', task] };
  }
  const refinements = Math.max(0, rounds.filter(({ coded }) => coded).length - 1);
  const isEarly = refinements < run.project.config.review.maxRefinements && isStuck(rounds);
  const blocking = verdict.issues.filter(({ blocking }) => blocking).length;
  const blockedBy = blocking ? ` with ${plural(blocking, 'blocking issue')}` : '';
  const standing = verdict.score === null ? '' : `, at ${formatScore(verdict.score)}${blockedBy}`;
  // What a review found stays open until another review clears it.
  const stillOpen = verdict.score === null ? rounds.findLast(({ review }) => review)?.review?.issues : undefined;
  const again = ['orch', task, ...(assignment.plan ? [] : ['--no-plan'])];
  const decisions = files.length
    ? [
        ['accept', task],
        ['undo', run.state.id],
      ]
    : [];
  return {
    outcome: 'below-threshold',
    message: isEmptyTwice(rounds)
      ? `The coder changed nothing, twice in a row. It says: ${oneLine(summary || 'nothing.')}`
      : `The code fell short after ${plural(refinements, 'refinement')}${standing}${isEarly ? ', and the last two brought no progress' : ''}.${outsideFleet(run, ' The work so far is in your working tree.')}`,
    issues: [...verdict.issues, ...(stillOpen ?? [])],
    next: again,
    alternatives: run.isPart ? undefined : [[...again, '--revise', '<what to change>'], ...decisions],
  };
}

/** Words that are true only of a person's own run, and so are left out of a job's. */
function outsideFleet({ context }: Run, words: string): string {
  return context.ticket ? '' : words;
}

function evidenceOf(
  { assignment }: OrchContext,
  { evidence, findings, files, results, unsettled }: CodeRound,
  isGreen: boolean,
): EvidenceSummary {
  const none = { findings, provingTests: [], untested: [] };
  if (!isGreen) {
    const changed = unsettled
      ? `${listed(unsettled)} changed during every run of the checks.`
      : 'The tree has changed since it was checked.';
    const why = failedGates(results).length ? 'The checks fail.' : changed;
    return { ...none, level: 'unchecked', reason: files.length ? why : 'There is no change to check.' };
  }
  // Only a round of an older release is green and has no evidence.
  if (!evidence)
    return { ...none, level: canVerify(results) ? 'checked' : 'unchecked', reason: 'No cross-check was run.' };
  const { level, provingTests, untested, proof } = evidence;
  const excuse = proof === 'unproven' && isRefactoring(assignment) && 'The task is a refactoring, so none has to.';
  const reason = [evidence.reason, excuse].filter(Boolean).join(' ') || undefined;
  return { level, reason, findings, provingTests, untested };
}

function reportOn({ run, rounds, ticks }: OrchContext, kept: CodeRound, evidence: EvidenceSummary): string {
  const { verdict, results, requirements, summary } = kept;
  const remarks = [...rounds.flatMap((round) => round.remarks), ...(verdict.passed ? verdict.issues : [])];
  const data = {
    ...evidence,
    provingTests: evidence.provingTests.slice(0, MAX_TESTS_SHOWN),
    hasMoreTests: evidence.provingTests.length > MAX_TESTS_SHOWN,
    hasRedAdvisory: results.some(({ gates, passed }) => !gates && !passed),
    summary,
    results,
    screenshots: screenshotsIn(results, runFolderOf(run)),
    browserRemarks: results.flatMap(({ browser }) => browser?.remarks ?? []),
    untestedNote: kept.evidence?.untestedNote,
    requirements: requirements.map((each) => ({
      ...each,
      state: each.met ? 'met' : each.met === null ? 'unconfirmed' : 'not met',
    })),
    accepted: evidence.findings.filter(({ accepted }) => accepted),
    unticked: ticks.unticked(),
    remarks: [...new Set(remarks.map(({ text }) => text))],
  };
  return run.render('templates/hand-over', data).trim();
}
