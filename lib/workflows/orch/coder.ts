import { oneLine, truncate } from '../../base/text.ts';
import { failedGates } from '../../evidence/checks.ts';
import { reviewablePatch } from '../../repo/diff.ts';
import { describeVerdict } from '../../runs/describe.ts';
import type { Run } from '../../runs/run.ts';
import { watchForTampering } from '../../runs/tampering.ts';
import { skillFor } from '../skills.ts';
import { currentChecks } from './assignment.ts';
import { type CoderReply, readCoderReply } from './coder-reply.ts';
import type { OrchContext } from './context.ts';
import { conversationName } from './conversation-name.ts';
import { addGuidance, type Guidance, guidanceOf } from './guidance.ts';
import { TICKS_BEFORE } from './records.ts';

/** The parts that a project's copy of an older template lacks. */
const REQUIRED_PARTS = ['guidance', 'coder-reply'];
/** The most questions in one round. After that, the work is judged as it stands. */
const MAX_QUESTIONS = 5;
const MAX_TRIED_CHARS = 400;
/** The coder can open the files, so it gets less of the diff than a reviewer does. */
const MAX_PATCH_CHARS = 20_000;

/** The name of the coder's step in the next round. */
export function coderStep({ rounds, input }: OrchContext): { step: string; round: number } {
  const { earlier, revise, followsUp } = input;
  const hasBegun = rounds.length > 0 || followsUp || earlier?.issues.length || (earlier && revise);
  return { step: hasBegun ? 'fix' : 'implement', round: rounds.length + 1 };
}

/** Gives the coder its turn. If it is blocked, the run waits for a person, and the coder goes on with the answer. */
export async function askCoder(context: OrchContext): Promise<CoderReply> {
  const { run, assignment, rounds } = context;
  let scope = run;
  for (let asked = 1; ; asked++) {
    const reply = await takeTurn(context, scope);
    const question = reply.question ?? reply.summary;
    if (reply.status !== 'blocked' || !question || asked > MAX_QUESTIONS) return reply;
    const name = `question-${rounds.length + 1}.${asked}`;
    const options = reply.options?.length ? reply.options : undefined;
    if (reply.question && reply.summary) run.note(`Before it asked, the coder said: ${oneLine(reply.summary)}`);
    const words = await run.askPerson(name, question, options);
    scope = run.within(name);
    await addGuidance(scope, assignment.task.path, { question, words });
  }
}

function takeTurn(context: OrchContext, run: Run): Promise<CoderReply> {
  const { step, round } = coderStep(context);
  const isAnswered = run !== context.run;
  const canContinue = isAnswered || step === 'fix';
  const guidance = guidanceOf(run);
  return run.ask(step, {
    round,
    role: 'coder',
    access: 'write',
    conversation: conversationName('coder', context.assignment),
    prompt: () => promptFor(context, { guidance, continued: false }),
    followUp: canContinue
      ? () => promptFor(context, { guidance: isAnswered ? guidance.slice(-1) : [], continued: true })
      : undefined,
    reply: readCoderReply,
    guard: () => guard(context),
  });
}

async function promptFor(context: OrchContext, values: { guidance: Guidance[]; continued: boolean }): Promise<string> {
  const { run, assignment, input } = context;
  const data = {
    ...assignment,
    ...values,
    checks: currentChecks(assignment, run.project),
    skill: skillFor(run, 'implementation'),
    browses: run.project.config.browser !== undefined,
    followsUp: input.followsUp,
    assumedSmall: input.assumedSmall,
  };
  const required = values.continued ? REQUIRED_PARTS : ['plan-remarks', ...REQUIRED_PARTS];
  if (coderStep(context).step === 'implement')
    return run.render(input.quickTask ? 'commands/quick' : 'commands/orch', data, required);
  const parts = values.continued ? required : ['work-so-far', ...required];
  return run.render('templates/fix', { ...data, ...(await repairOf(context, values.continued)) }, parts);
}

/** What the coder is to fix, and what it has done so far. */
async function repairOf({ rounds, input, workingTree }: OrchContext, continued: boolean) {
  const last = rounds.at(-1);
  const failures = failedGates(last?.results ?? []);
  const { base, tree, outsideEdits } = await workingTree.look();
  // A score that falls short on remarks alone can only be raised by answering them.
  const named = last && (last.verdict.issues.length ? last.verdict.issues : last.remarks);
  return {
    failures,
    issues: failures.length ? [] : (named ?? input.earlier?.issues ?? []),
    scores: typeof last?.verdict.score === 'number' ? last.verdict.scores : undefined,
    isTreeChanged: !last || outsideEdits > 0,
    patch: !continued && (await reviewablePatch(workingTree.checkout, workingTree.range(base, tree), MAX_PATCH_CHARS)),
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
async function guard(context: OrchContext): Promise<() => Promise<void>> {
  const { run, assignment, workingTree, ticks } = context;
  const { task, plan, architecture } = assignment;
  const documents = [task, ...task.specifications, plan, architecture].flatMap((source) => source?.path ?? []);
  const endTurn = await workingTree.beginTurn();
  run.record(TICKS_BEFORE, ticks.ticked());
  const endWatch = watchForTampering(run.context, documents);
  return async () => {
    endWatch();
    await restoreTicks(context);
    await endTurn();
  };
}

/** Takes back what a coder ticked in its latest turn, even one that a kill cut short. */
export async function restoreTicks({ run, ticks }: OrchContext): Promise<void> {
  const ticked = run.recall(TICKS_BEFORE);
  if (!ticked) return;
  await ticks.set(ticked);
  run.record(TICKS_BEFORE, null);
}
