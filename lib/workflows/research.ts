import * as z from 'zod';
import type { Decision } from '../documents/decisions.ts';
import type { Run } from '../runs/run.ts';
import { choice, documentReply } from './replies.ts';

const SECTIONS = ['Research Findings', 'Options Considered', 'Deep Dive Analysis', 'References'];
const ROUTINE = ['crud', 'fix', 'styling'] as const;

/** What a model says of a piece of work. It is not asked whether to research. */
export const ResearchFacts = z
  .object({
    kind: choice([...ROUTINE, 'other']).catch('other'),
    newLibrary: z.boolean().default(false),
    architectureChange: z.boolean().default(false),
    options: z.number().default(1),
  })
  .optional()
  .catch(undefined);

/** Why the work needs research, or undefined when it does not. */
export function researchReason(facts: z.output<typeof ResearchFacts>): string | undefined {
  if (!facts || ROUTINE.some((kind) => kind === facts.kind)) return undefined;
  if (facts.newLibrary) return 'it brings in a new library';
  if (facts.architectureChange) return 'it changes the architecture';
  return facts.options > 2 ? `it has ${facts.options} real options` : undefined;
}

/** Whether to research a feature, and the facts behind that. */
export function researchDecision(facts: z.output<typeof ResearchFacts>): Decision {
  const reason = researchReason(facts);
  if (reason) return { title: 'Research the feature', why: `Because ${reason}.` };
  const why = !facts
    ? 'Its writer named nothing that calls for research.'
    : facts.kind === 'other'
      ? 'It needs no new library, keeps the architecture and has at most two real options.'
      : `It is routine work, of the kind "${facts.kind}".`;
  return { title: 'No research for the feature', why };
}

/** Compares the ways to do what `subject`, a task or feature, describes. */
export function research(run: Run, subject: string): Promise<string> {
  return run.ask('research', {
    role: 'researcher',
    access: 'research',
    prompt: () => run.render('templates/research', { subject }),
    reply: documentReply(SECTIONS),
  });
}
