import * as z from 'zod';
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

/** Compares the ways to do what `subject`, a task or feature, describes. */
export function research(run: Run, subject: string): Promise<string> {
  return run.ask({
    step: 'research',
    role: 'researcher',
    access: 'research',
    prompt: () => run.render('templates/research', { subject }),
    read: documentReply(SECTIONS),
  });
}
