// `opencode acp` passes nothing that a command puts in the conversation on to the editor, and drops the text of its
// errors. It does pass on permission requests, so a result travels as the title of one.
import type { PluginContext } from './plugin-context.ts';

export type ShowResult = (sessionID: string, message: string) => Promise<void>;

/** Undefined unless this opencode serves an editor. The function returns once the user has dismissed the result. */
export async function editorResults({ permission }: PluginContext): Promise<ShowResult | undefined> {
  if (process.env.OPENCODE_CLIENT !== 'acp') return undefined;
  // Otherwise a rule such as `"*": "allow"` would answer the request unseen.
  await permission.hook('evaluate', async (request) => {
    if (request.metadata?.lemnosResult) request.effect = 'ask';
  });
  return async (sessionID, message) => {
    const request = { sessionID, action: message, resources: [], metadata: { lemnosResult: true } };
    // It grants nothing, so either answer will do.
    await permission.assert(request).catch(() => {});
  };
}
