// Runs inside opencode, where a native lock would abort the whole program. So this plugin only passes calls to a Node
// process, the bridge, and must import no module that takes a lock.
import { parseModel } from '../../engines/opencode/model-name.ts';
import { accessRules } from '../../engines/opencode/permissions.ts';
import { type BridgeCommand, callTool, readManifest } from './bridge-process.ts';
import type { Manifest } from './channel.ts';
import { commandRunner } from './plugin-commands.ts';
import type { PluginContext } from './plugin-context.ts';
import { guardAgents } from './plugin-guards.ts';
import { trimRequests } from './plugin-requests.ts';
import { addSandboxHooks } from './sandbox-hooks.ts';

export function createPlugin(bridge: BridgeCommand) {
  return {
    id: 'lemnos',
    async setup(context: PluginContext): Promise<void> {
      const { directory } = context.location;
      await guardAgents(context);
      await addSandboxHooks(context);
      const manifest = await readManifest(bridge, directory);
      const runCommand = await commandRunner(context, bridge);

      await context.command.transform((commands) => {
        for (const { name, description } of manifest.commands) {
          commands.add({
            name,
            description,
            execute: ({ sessionID, prompt }) => runCommand({ name, text: prompt.text, files: prompt.files, sessionID }),
          });
        }
      });
      await context.tool.transform((tools) => {
        for (const tool of manifest.tools) {
          const execute = async (input: unknown, { signal }: { signal: AbortSignal }) => ({
            content: await callTool(bridge, directory, { name: tool.name, input }, signal),
          });
          tools.add({ ...tool, options: { codemode: false }, execute });
        }
      });
      await addLibrary(context, manifest);
      await trimRequests(context, manifest);
    },
  };
}

/** The user's own agent or skill of the same name wins. */
async function addLibrary(context: PluginContext, { agents, skills }: Manifest): Promise<void> {
  await context.agent.transform((editor) => {
    for (const { name, description, instructions, access, mode, model } of agents.filter(
      ({ name }) => !editor.get(name),
    )) {
      editor.update(name, (agent) => {
        Object.assign(agent, { description, system: instructions, mode });
        if (model) Object.assign(agent, { model: parseModel(model) });
        if (access !== 'write') agent.permissions.push(...accessRules(access, agent.permissions));
      });
    }
  });
  await context.skill.transform((editor) => {
    for (const { listed, ...skill } of skills.filter(({ name }) => !editor.get(name)))
      editor.add({ id: skill.name, ...skill, autoinvoke: listed });
  });
}
