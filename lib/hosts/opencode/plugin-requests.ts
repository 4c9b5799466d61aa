// Keeps down what Lemnos costs in each request to a model. It runs inside opencode.
import { existsSync } from 'node:fs';
import type { Manifest } from './channel.ts';
import type { ModelRequest, PluginContext } from './plugin-context.ts';

export async function trimRequests({ session }: PluginContext, manifest: Manifest): Promise<void> {
  await session.hook('context', async (request) => {
    for (const name of heldBack(manifest)) delete request.tools[name];
    const { metadata } = await session.get({ sessionID: request.sessionID });
    if (metadata?.lemnos === true) putRoleLast(request, manifest);
  });
}

/** The hooks that trim requests in v1, where tools are chosen once for each message of the user's. */
export function trimV1Requests(manifest: Manifest) {
  const isUnlisted = (entry: string) =>
    manifest.skills.some(({ name, listed }) => !listed && entry.includes(`<name>${name}</name>`));
  return {
    async 'chat.message'(_: unknown, { message }: { message: { tools?: Record<string, boolean> } }) {
      message.tools = { ...Object.fromEntries(heldBack(manifest).map((name) => [name, false])), ...message.tools };
    },
    async 'experimental.chat.system.transform'(_: unknown, { system }: { system: string[] }) {
      for (const [index, text] of system.entries())
        system[index] = text.replace(/ *<skill>\n.*?<\/skill>\n/gs, (entry) => (isUnlisted(entry) ? '' : entry));
    },
  };
}

function heldBack({ ticketTools }: Manifest): string[] {
  return ticketTools && !existsSync(ticketTools.store) ? ticketTools.names : [];
}

/**
 * A provider caches a request from its start, where opencode puts the agent's instructions. Moving them behind the prompt
 * lets the planner and the reviewers, who have the same tools, share all that their prompts begin with.
 */
function putRoleLast({ system, messages }: ModelRequest, { agents, sharedSystem }: Manifest): void {
  const [opening] = system;
  const role = agents.find(({ access, instructions }) => access === 'read' && opening?.text === instructions);
  const index = messages.findIndex(({ role }) => role === 'user');
  const first = messages[index];
  if (!role || !first || !sharedSystem) return;
  system[0] = { type: 'text', text: sharedSystem };
  messages[index] = { ...first, content: [...first.content, { type: 'text', text: `\n${role.instructions}` }] };
}
