import * as z from 'zod';
import { oneLine, today } from '../base/text.ts';
import type { Decision } from '../documents/decisions.ts';
import { Documents } from '../documents/documents.ts';
import { companionPaths } from '../documents/feature.ts';
import { nextFeatureName } from '../documents/numbering.ts';
import { Key } from '../runs/key.ts';
import { recentDigests } from './background.ts';
import { CLARIFICATIONS, describeAssumptions, WriterQuestions, writeWithQuestions } from './clarify.ts';
import { FROM_CHAT, fromChat } from './conversation.ts';
import { documentReply, OptionalList, Text } from './replies.ts';
import { ORIGINAL_REQUEST, type Request } from './request.ts';
import { ResearchFacts, research, researchDecision, researchReason } from './research.ts';
import { createDocuments } from './saving.ts';
import type { Workflow } from './workflow.ts';

const FeatureReply = z.object({
  title: Text,
  problem: Text,
  description: Text,
  requirements: z.array(Text).min(1),
  outcomes: OptionalList,
  inScope: OptionalList,
  outOfScope: OptionalList,
  context: OptionalList,
  research: ResearchFacts,
  questions: WriterQuestions,
});

const ARCHITECTURE_SECTIONS = [
  'Key Architectural Decisions',
  'Technology Stack',
  'System Components',
  'Integration Strategy',
  'Critical Constraints',
  'Decomposition Guidance',
];

/** Recorded where the facts decided, for the decision log. */
export const RESEARCH_DECISION = new Key<Decision>('research-decision');

export interface FeatureInput extends Request {
  /** Leave the research out unless the facts call for it. */
  researchOnlyIfNeeded?: boolean;
  /** Ask no questions, even where somebody could answer. */
  unattended?: boolean;
}

/** /auto_feature: the feature, the research, and the short architecture that every task of it will carry. */
export const featureWorkflow: Workflow<FeatureInput> = {
  name: 'feature',
  version: 1,
  async run(run, input) {
    const { root, config } = run.project;
    const feature = await writeWithQuestions(run, {
      step: 'feature',
      template: 'commands/auto_feature',
      unattended: input.unattended,
      data() {
        const documents = new Documents(root);
        return { ...input, background: recentDigests(documents, documents.featureNames, config.digestTokens.task) };
      },
      reply: FeatureReply,
    });

    const data = { ...feature, originalRequest: input.text, ...fromChat(input.conversation) };
    const format = (links: object) =>
      run.render('templates/feature', { ...data, ...links }, [ORIGINAL_REQUEST, CLARIFICATIONS, FROM_CHAT]);
    const unnumbered = format({ id: '', created: '', architecturePath: '', researchPath: '' });
    const wantsResearch = !input.researchOnlyIfNeeded || researchReason(feature.research);
    if (input.researchOnlyIfNeeded) await run.once(RESEARCH_DECISION, () => researchDecision(feature.research));
    const findings = wantsResearch ? await research(run, unnumbered) : '';
    const architecture = await run.ask('feature-architecture', {
      role: 'architect',
      access: 'research',
      prompt: () => run.render('templates/feature-architecture', { feature: unnumbered, research: findings }),
      reply: documentReply(ARCHITECTURE_SECTIONS, ARCHITECTURE_SECTIONS.slice(0, 1)),
    });

    const files = await createDocuments(run, (documents) => {
      const { path, id } = nextFeatureName(documents, feature.title);
      const paths = companionPaths(id);
      const links = {
        id,
        created: today(),
        featurePath: path,
        architecturePath: paths.architecture,
        researchPath: findings && paths.research,
      };
      return [
        { path, text: format(links) },
        {
          path: paths.architecture,
          text: run.render('templates/arch_essential', { ...links, document: architecture.trim() }),
        },
        ...(findings
          ? [
              {
                path: paths.research,
                text: run.render('templates/arch_research', { ...links, document: findings.trim() }),
              },
            ]
          : []),
      ];
    });
    const next = ['decompose', new Documents(root).shortName(files[0] ?? '')];
    const message = `Wrote the feature "${oneLine(feature.title)}".`;
    return { outcome: 'passed', message, report: describeAssumptions(feature), files, next };
  },
};
