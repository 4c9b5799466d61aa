// A command that is a Markdown file alone: a prompt, and how it is to be run.
import * as z from 'zod';
import { readAsset } from '../../base/assets.ts';
import { UsageError } from '../../base/errors.ts';
import { readDefinition } from '../../base/front-matter.ts';
import type { Run } from '../../runs/run.ts';
import type { WorkflowFunction } from './api.ts';

/** Where the typed words go, as in opencode's own commands. */
const PLACEHOLDER = '$ARGUMENTS';

const FrontMatter = z.object({
  agent: z.string().optional(),
  access: z.enum(['read', 'research', 'write']).optional(),
  checks: z.boolean().default(false),
  gate: z.boolean().default(false),
});

export interface PromptCommand {
  /** With the typed words in it. */
  prompt: string;
  agent?: string;
  access: 'read' | 'research' | 'write';
  checks: boolean;
  gate: boolean;
}

export function readPromptCommand(root: string, name: string, text: string): PromptCommand {
  const asset = readAsset(root, 'commands', name);
  const { body, agent, checks, gate, ...given } = readDefinition(asset, FrontMatter);
  const { access = checks || gate ? 'write' : 'read' } = given;
  if (!body) throw new UsageError('bad-command', `${asset.path} has no prompt. Write one below its front matter.`);
  if ((checks || gate) && access !== 'write')
    throw new UsageError('bad-command', `${asset.path} has checks or a gate, so it needs "access: write". Correct it.`);
  const prompt = body.includes(PLACEHOLDER) ? body.replaceAll(PLACEHOLDER, () => text) : `${body}\n\n${text}`;
  return { prompt: prompt.trim(), agent, access, checks, gate };
}

/** The turn of a command without a gate, and one more for each time that its checks are red. */
export function promptWorkflow(run: Run, name: string, { prompt, access, checks }: PromptCommand): WorkflowFunction {
  return async ({ ask, check, once }) => {
    let report = await ask(name, { prompt, access });
    if (!checks) return report;
    const limit = await once(`${name} limit`, () => run.project.config.review.maxRefinements);
    for (let round = 1; ; round++) {
      const { passed, issues } = await check(`${name} checks ${round}`);
      if (passed || round > limit) return report;
      const repair = run.render('templates/fix-command', { prompt, issues });
      report = await ask(`${name} fix ${round}`, { prompt: repair, access });
    }
  };
}
