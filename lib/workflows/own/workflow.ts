import { LemnosError } from '../../base/errors.ts';
import { openCheckout } from '../../repo/git.ts';
import { releaseTrees } from '../../repo/held-trees.ts';
import type { Run } from '../../runs/run.ts';
import { settleTampering, tamperedFiles } from '../../runs/tampering.ts';
import { filesSoFar } from '../orch/files-so-far.ts';
import { hasCodeChanges, saveCodeChanges } from '../undo/code-changes.ts';
import type { Workflow } from '../workflow.ts';
import type { WorkflowEnding } from './api.ts';
import { describeError, loadModule } from './module.ts';
import { type PromptCommand, promptWorkflow } from './prompt-command.ts';
import { Steps } from './steps.ts';

/** `module` is a path from the project's root. */
export type OwnInput = { name: string; text: string } & ({ module: string } | { command: PromptCommand });

/** A command of the project's own: a module in `.lemnos/workflows`, or a prompt in `.lemnos/commands`. */
export const ownWorkflow: Workflow<OwnInput> = {
  name: 'run',
  version: 1,
  editsTree,
  filesSoFar,
  async run(run, input) {
    settleTampering(run.context);
    const steps = new Steps(run);
    const ending = await play(run, input, steps).finally(() => steps.settle());
    const { report, passed } = typeof ending === 'object' ? { ...ending } : { report: ending, passed: true };
    const result = await steps.changes.result(run, { report, passed });

    const tampered = Object.keys(tamperedFiles(run.project.root, run.state));
    for (const path of tampered) run.note(`An agent changed ${path}, which the run did not follow. Read that change.`);
    if (hasCodeChanges(run.project.root, run.state)) await saveCodeChanges(run.project, run.state);
    if (editsTree(input)) await releaseTrees(await openCheckout(run.project.root), run.state.id);
    return result;
  },
};

function editsTree(input: OwnInput): boolean {
  return 'module' in input || input.command.access === 'write';
}

async function play(run: Run, input: OwnInput, steps: Steps): Promise<WorkflowEnding> {
  const { root } = run.project;
  const api = steps.api(input.text);
  if ('command' in input) return promptWorkflow(run, input.name, input.command)(api);

  const { module } = input;
  if (module in tamperedFiles(root, run.state))
    throw new LemnosError(
      'tampered',
      `An agent changed ${module}, so it was not loaded. Restore or edit it, and resume.`,
    );
  const { default: workflow } = await loadModule(root, module);
  try {
    return await workflow(api);
  } catch (error) {
    if (error instanceof LemnosError) throw error;
    throw new LemnosError('bad-workflow', `${describeError(root, module, error)}. Correct that, and resume.`);
  }
}
