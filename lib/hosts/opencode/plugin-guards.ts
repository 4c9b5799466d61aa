import type { PluginContext } from './plugin-context.ts';

/** Closes the two ways in which opencode v2 lets an agent of Lemnos work on after its turn, unseen and uncounted. */
export async function guardAgents(context: PluginContext): Promise<void> {
  const { session, tool } = context;

  async function isAgent(sessionID: string): Promise<boolean> {
    const { metadata, parentID } = await session.get({ sessionID });
    return metadata?.lemnos === true || (parentID !== undefined && isAgent(parentID));
  }

  // A plugin cannot end a background shell, which would go on editing and then wake its agent.
  await tool.hook('execute.before', async ({ tool: name, input, sessionID }) => {
    if (name !== 'shell' || !input?.background || !(await isAgent(sessionID))) return;
    throw new Error(
      'Nothing may outlive this turn, so run the command in the foreground. Start, use and stop a server in one command.',
    );
  });

  // When opencode's service starts, it resumes every session that a crash has cut off, on any server.
  await session.hook('context', async ({ sessionID }) => {
    if (!(await isAgent(sessionID))) return;
    const messages = await session.context({ sessionID });
    const cause = messages.findLast(({ type, metadata }) => type === 'user' || metadata?.notice === 'restart');
    if (cause && cause.type !== 'user')
      throw new Error('This turn ended with its run. /orch_resume goes on with the run.');
  });
}
