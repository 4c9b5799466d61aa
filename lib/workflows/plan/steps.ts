import * as z from 'zod';
import type { Project } from '../../base/project.ts';
import { readChecklist, tickedItems, withTicks } from '../../documents/checklist.ts';
import { Documents } from '../../documents/documents.ts';
import type { TemplateName } from '../../documents/templates.ts';
import { InvalidReply } from '../../runs/agent-step.ts';
import type { Issue } from '../../runs/events.ts';
import type { Run } from '../../runs/run.ts';
import type { Stage } from '../../tickets/stages.ts';
import { backgroundOf, type Source, taskSource } from '../background.ts';
import { issueList, judge, PLAN_GATE, ReviewIssue, type ScoredRound, scoresOf, settingsOf } from '../gate.ts';
import { askReviewers } from '../panel.ts';
import { relevantFiles } from '../relevant-files.ts';
import { choice, documentReply, orUnchanged } from '../replies.ts';
import { research } from '../research.ts';
import { skillFor } from '../skills.ts';

const readArchitecture = documentReply(
  [
    'Context Analysis',
    'Technology Recommendations',
    'System Architecture',
    'Integration Patterns',
    'Implementation Guidance',
  ],
  ['System Architecture'],
);

export const readPlan = documentReply(
  [
    'Implementation Overview',
    'Component Details',
    'Data Structures',
    'API Design',
    'Testing Strategy',
    'Development Phases',
    'Progress Checklist',
  ],
  ['Implementation Overview', 'Progress Checklist'],
);

const PlanReview = z.object({
  scores: scoresOf(PLAN_GATE),
  issues: issueList(ReviewIssue.extend({ kind: choice(['architecture', 'implementation']).catch('implementation') })),
});

const PLANNER = { role: 'planner', access: 'read', conversation: 'planner' } as const;

export interface PlanInput {
  task: string;
  /** What to change in the plan that the task has, or to mind in its first. */
  revise?: string;
  /** The change is to the architecture as well. */
  reviseArchitecture?: boolean;
}

/** A document that the run will write, as it was when the run began. */
interface Target {
  path: string;
  raw?: string;
  text?: string;
}

/** All that planning needs from the disk, read once so that a resumed run sees the same. */
export interface PlanContext {
  task: Source;
  background: Source[];
  wish: string | undefined;
  reviseArchitecture: boolean;
  needsResearch: boolean;
  research: Target;
  architecture: Target;
  plan: Target;
  /** What the review of the existing plan left open. */
  openIssues: Issue[];
  /** How many such issues a revision set aside, because it may overrule them. */
  retiredIssues?: number;
}

export interface Draft {
  architecture: string;
  plan: string;
}

interface PromptData extends Record<string, unknown> {
  architecture?: string;
  /** The stage whose skill the agent works by. */
  stage?: Stage;
  /** The prompt follows up in a conversation, and leaves out what that holds. */
  continued?: boolean;
}

export function readPlanContext(
  { root, config }: Project,
  input: PlanInput,
  documents = new Documents(root),
): PlanContext {
  const task = documents.findTask(input.task);
  const target = (path: string) => ({
    path,
    raw: documents.readRaw(path),
    text: documents.read(path)?.trim() ? documents.read(path) : undefined,
  });
  const issues = documents.planOf(task)?.review?.issues ?? [];
  return {
    task: taskSource(task, documents),
    background: backgroundOf(task, documents, config.digestTokens),
    wish: input.revise,
    reviseArchitecture: input.reviseArchitecture ?? false,
    needsResearch: task.needsResearch,
    research: target(documents.researchPath(task)),
    architecture: target(documents.architecturePath(task)),
    plan: target(documents.planPath(task)),
    openIssues: input.revise ? [] : issues.map((text) => ({ text })),
    retiredIssues: input.revise ? issues.length : 0,
  };
}

/** The agent turns of planning one task. */
export class PlanSteps {
  /** Set when this run did the research. */
  research: string | undefined;
  readonly #run: Run;
  readonly #context: PlanContext;
  /** The architecture that the planner and the reviewer were last given, which a follow-up need not repeat. */
  readonly #lastSeen: { planner?: string; reviewer?: string } = {};
  #hasRepaired = false;

  constructor(run: Run, context: PlanContext) {
    this.#run = run;
    this.#context = context;
  }

  /** Builds on the documents that exist, and writes those that do not. */
  async firstDraft(): Promise<Draft> {
    const { plan, openIssues } = this.#context;
    const architecture = await this.#firstArchitecture();
    if (plan.text)
      return { architecture, plan: await this.#refinePlan({ architecture, plan: plan.text }, 0, openIssues) };
    this.#lastSeen.planner = architecture;
    const prompt = this.#prompt('commands/auto_plan', { architecture, stage: 'design' });
    return { architecture, plan: await this.#run.ask('plan', { ...PLANNER, prompt, reply: this.#readPlan }) };
  }

  async review(draft: Draft, round: number): Promise<ScoredRound> {
    const finished = this.#run.recallRound(PLAN_GATE.name, round);
    if (finished) return { ...finished, score: finished.score ?? 0 };
    const settings = settingsOf(PLAN_GATE, this.#run.project.config);
    const isKnown = this.#show('reviewer', draft);
    const review = await askReviewers(this.#run, PLAN_GATE, settings, {
      step: 'review-plan',
      round,
      canContinue: round > 1,
      prompt: (values) =>
        this.#prompt('templates/review-plan', {
          ...draft,
          ...values,
          knowsArchitecture: values.continued && isKnown,
        })(),
      reply: PlanReview,
    });
    const judged = judge(PLAN_GATE, round, review, settings);
    this.#run.recordRound(judged);
    return judged;
  }

  /** The reviewer's agent repairs the architecture, and the planner the rest. */
  async refine(draft: Draft, { round, issues, scores }: ScoredRound): Promise<Draft> {
    const architectural = issues.filter(({ kind }) => kind === 'architecture');
    const others = issues.filter(({ kind }) => kind !== 'architecture');
    let { architecture, plan } = draft;
    if (architectural.length) architecture = await this.#refineArchitecture(architecture, round, architectural);
    // A low score with no issue named still needs an answer.
    if (others.length || !architectural.length)
      plan = await this.#refinePlan({ architecture, plan }, round, others, scores);
    return { architecture, plan };
  }

  async #firstArchitecture(): Promise<string> {
    const { task, architecture, wish = '', reviseArchitecture, needsResearch, research: earlier } = this.#context;
    if (architecture.text) {
      return reviseArchitecture ? this.#reviseArchitecture(architecture.text, wish) : architecture.text;
    }
    if (needsResearch && earlier.raw === undefined) this.research = await research(this.#run, task.text);
    const prompt = this.#prompt('templates/architecture', {
      research: this.research ?? earlier.text,
      stage: 'architecture',
    });
    return this.#run.ask('architecture', {
      role: 'architect',
      access: 'research',
      prompt,
      reply: readArchitecture,
    });
  }

  /** A revision may be about the plan alone, so the architecture may stay as it is. */
  #reviseArchitecture(architecture: string, wish: string): Promise<string> {
    const data = { architecture, issues: [{ text: wish }], stage: 'architecture' } as const;
    return this.#run.ask('refine-architecture', {
      round: 0,
      role: 'reviewer',
      access: 'research',
      prompt: this.#prompt('templates/refine-architecture', data, ['unchanged']),
      reply: orUnchanged(architecture, readArchitecture),
    });
  }

  #refineArchitecture(architecture: string, round: number, issues: Issue[]): Promise<string> {
    const data = { architecture, issues, stage: 'architecture' } as const;
    const followUp = this.#hasRepaired
      ? this.#prompt('templates/refine-architecture', { ...data, continued: true })
      : undefined;
    this.#hasRepaired = true;
    return this.#run.ask('refine-architecture', {
      round,
      role: 'reviewer',
      access: 'research',
      // Here the reviewer's agent is an author, so this stays apart from the conversation in which it reviews.
      conversation: 'refine-architecture',
      prompt: this.#prompt('templates/refine-architecture', data),
      followUp,
      reply: readArchitecture,
    });
  }

  #refinePlan(draft: Draft, round: number, issues: Issue[], scores?: Record<string, number>): Promise<string> {
    const data = { ...draft, issues, scores, stage: 'design' } as const;
    const knowsArchitecture = this.#show('planner', draft);
    return this.#run.ask('refine-plan', {
      ...PLANNER,
      round,
      prompt: this.#prompt('templates/refine-plan', data),
      // Round 0 revises a plan from the disk, which the planner may never have seen.
      followUp: round
        ? this.#prompt('templates/refine-plan', { ...data, continued: true, knowsArchitecture })
        : undefined,
      reply: this.#readPlan,
    });
  }

  /** Notes that an agent is given the draft, and says whether it knew that architecture already. */
  #show(agent: 'planner' | 'reviewer', { architecture }: Draft): boolean {
    const isKnown = this.#lastSeen[agent] === architecture;
    this.#lastSeen[agent] = architecture;
    return isKnown;
  }

  /** The ticks are those that the plan had: a model ticks nothing. */
  readonly #readPlan = (reply: string): string => {
    const plan = readPlan(reply);
    if (readChecklist(plan).length === 0)
      throw new InvalidReply('The plan needs a "## Progress Checklist" of "- [ ] item" lines.');
    return withTicks(plan, tickedItems(this.#context.plan.text ?? ''));
  };

  #prompt(template: TemplateName, data: PromptData, requiredParts: string[] = []): () => Promise<string> {
    const { task, background, wish } = this.#context;
    const { architecture, stage, continued } = data;
    return async () => {
      const skill = stage && skillFor(this.#run, stage);
      const files = continued ? [] : await relevantFiles(this.#run.project, architecture);
      const values = { task, background, wish, skill, relevantFiles: files, ...data };
      return this.#run.render(template, values, ['relevant-files', ...requiredParts]);
    };
  }
}
