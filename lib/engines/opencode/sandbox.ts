import { pathToFileURL } from 'node:url';
import { parseJsonc } from '../../base/jsonc.ts';
import { builtFile } from '../../base/package.ts';
import { confineSession } from '../../sandbox/sessions.ts';
import type { Turn } from '../engine.ts';
import type { Dialect } from './dialects.ts';
import { AgentList, type Connection, type Rule } from './protocol.ts';

// opencode has no sandbox. A plugin's hooks send its shell commands into ours, and judge the calls of its other tools.

/** A hidden agent that those hooks bring with them, by which Lemnos knows that they are loaded. */
export const MARKER_AGENT = 'lemnos-sandbox';

/** What the hook for v1 puts in front of a command. It takes the shell's place, so the rest is only ever read. */
export const V1_HANDOVER = 'exec "$LEMNOS_SHELL" -c "$LEMNOS_COMMAND"';

/** The user's rules still judge the command itself, and should not ask about that line. */
export const ALLOW_HANDOVER: Rule = { action: 'shell', resource: V1_HANDOVER, effect: 'allow' };

/** Does `work` with the session held to the sandbox, if the turn has one. `work` gets the turn to take. */
export async function confined(
  connection: Connection,
  sessionID: string,
  turn: Turn,
  work: (turn: Turn) => Promise<string>,
): Promise<string> {
  const { sandbox, directory, access, onToolCall } = turn;
  if (!sandbox) return work(turn);
  const agents = AgentList.parse(await connection.call('agent.list', { directory }));
  if (!agents.some(({ id }) => id === MARKER_AGENT)) {
    sandbox.cannotConfine("opencode has not loaded Lemnos's plugin. Run `lemnos init`, and start opencode again.");
    return work(turn);
  }
  const release = confineSession(sessionID, (await sandbox.open()).toolRules(access === 'research'));
  return work({
    ...turn,
    onToolCall(call) {
      sandbox.sawOutput(call.output);
      onToolCall?.(call);
    },
  }).finally(release);
}

/** Makes a private server load the hooks, which a worktree, or a project without `init`, would lack. */
export function withSandboxHooks(dialect: Dialect): Dialect {
  const name = 'OPENCODE_CONFIG_CONTENT';
  const settings = parseJsonc(process.env[name] ?? '', name) as Record<string, unknown[] | undefined>;
  const plugins = [...(settings[dialect.plugins] ?? []), pathToFileURL(builtFile('sandbox-plugin')).href];
  const content = JSON.stringify({ ...settings, [dialect.plugins]: plugins });
  return { ...dialect, environment: (password) => ({ ...dialect.environment(password), [name]: content }) };
}
