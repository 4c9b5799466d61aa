import * as z from 'zod';
import { listModules } from '../../base/assets.ts';
import { UsageError } from '../../base/errors.ts';
import { listed } from '../../base/text.ts';
import { Documents } from '../../documents/documents.ts';
import type { Roles } from '../../engines/agent-resolver.ts';
import { openCheckout } from '../../repo/git.ts';
import { defaultRole } from '../../runs/step-options.ts';
import { commandNames, isOwnCommand, listCommands, readCommand, rolesOf } from '../../workflows/commands.ts';
import { orchWorkflow } from '../../workflows/orch/workflow.ts';
import { loadModule } from '../../workflows/own/module.ts';
import { readPromptCommand } from '../../workflows/own/prompt-command.ts';
import { type OwnInput, ownWorkflow } from '../../workflows/own/workflow.ts';
import { quickInput } from '../../workflows/quick.ts';
import { MAX_REQUEST_CHARS, makeRequest, subjectOf } from '../../workflows/request.ts';
import { defineOperation } from '../operation.ts';
import { budget, endsInResult, startRun } from './running.ts';

export const runOwn = defineOperation({
  ...endsInResult,
  name: 'workflow_run',
  command: 'run',
  description: "Run one of the project's own commands or workflows.",
  input: z.object({
    name: z.string().min(1).describe('its file in .lemnos/commands or .lemnos/workflows, without the ending'),
    text: z.string().max(MAX_REQUEST_CHARS).default('').describe('what to give it, in your own words'),
    budget,
  }),
  positional: ['name', 'text...'],
  async handler({ name, text, budget: budgetUsd }, context) {
    const { root } = context.project;
    requireOwnCommand(root, name);
    const subject = subjectOf({ text: `${name} ${text}`, conversation: '' });
    const start = (input: OwnInput, roles: Roles) =>
      startRun(ownWorkflow, { subject, input, roles, budgetUsd }, context);
    const usual = { ...rolesOf(root, 'auto_plan'), ...rolesOf(root, 'orch') };

    const module = listModules(root).get(name);
    if (module) {
      await openCheckout(root);
      const added = Object.entries((await loadModule(root, module)).agents).map(([role, agent]) => [role, { agent }]);
      return start({ name, text, module }, { ...usual, ...Object.fromEntries(added) });
    }
    const command = readPromptCommand(root, name, text);
    if (command.access === 'write') await openCheckout(root);
    if (command.gate) {
      const input = quickInput(new Documents(root), makeRequest(command.prompt));
      const roles = rolesOf(root, 'quick', { coder: command.agent });
      return startRun(orchWorkflow, { subject: input.task, input, roles, budgetUsd }, context);
    }
    const role = defaultRole(command.access);
    return start({ name, text, command }, { [role]: { agent: usual[role]?.agent ?? '', choice: command.agent } });
  },
});

function requireOwnCommand(root: string, name: string): void {
  if (commandNames(root).includes(name) && isOwnCommand(readCommand(root, name))) return;
  const names = listCommands(root).flatMap((command) => (isOwnCommand(command) ? command.name : []));
  const advice = names.length ? `Choose from ${listed(names, 30)}.` : `Write it as .lemnos/commands/${name}.md.`;
  throw new UsageError('unknown-command', `The project has no command of its own called "${name}". ${advice}`);
}
