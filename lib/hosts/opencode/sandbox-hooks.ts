// The hooks that hold a session of Lemnos to its sandbox. The user's own sessions pass through them untouched.
// A private server may load them twice, from the project's plugin and on their own, so each can be applied twice.
import { MARKER_AGENT, V1_HANDOVER } from '../../engines/opencode/sandbox.ts';
import { hasConfinedSessions, rulesOfSession } from '../../sandbox/sessions.ts';
import { refusalOfCall, type ToolRules } from '../../sandbox/tool-calls.ts';
import { secretVariables } from '../../sandbox/variables.ts';
import type { PluginContext } from './plugin-context.ts';
import type { V1Config, V1Input } from './plugin-v1-context.ts';

type Input = Record<string, unknown>;
type ParentOf = (sessionID: string) => Promise<string | undefined>;

const MARKER = { description: 'Shows Lemnos that its sandbox is loaded. Not for use.', mode: 'subagent', hidden: true };

/** The first line of a command on its way to v2's shell hook, which is told no session. Left in, it runs nothing. */
const V2_MARK = /^(?:exit 126 # lemnos-sandbox (\S+)\n)+/;

export async function addSandboxHooks({ agent, session, shell, tool }: PluginContext): Promise<void> {
  const parentOf: ParentOf = async (sessionID) => (await session.get({ sessionID })).parentID;

  await tool.hook('execute.before', async (call) => {
    const confining = await judge(call.sessionID, call.tool, call.input ?? {}, parentOf);
    if (!confining || typeof call.input?.command !== 'string' || !/^(?:shell|bash)$/.test(call.tool)) return;
    const command = `exit 126 # lemnos-sandbox ${confining.sessionID}\n${call.input.command.replace(V2_MARK, '')}`;
    call.input = { ...call.input, command };
  });

  await shell.hook('create.before', async (start) => {
    const [mark = '', sessionID] = V2_MARK.exec(start.command) ?? [];
    const rules = sessionID && rulesOfSession(sessionID);
    if (!rules) return;
    start.command = start.command.slice(mark.length);
    start.shell = rules.shell;
    // A client of opencode may have given the session variables that Lemnos has never seen.
    for (const name of secretVariables(start.env)) if (!rules.policy.passed.includes(name)) delete start.env[name];
  });

  await agent.transform((editor) => editor.update(MARKER_AGENT, (draft) => Object.assign(draft, MARKER)));
}

/** v1 lets no hook choose the shell. So a first line hands the command over, and the command stays for its rules to see. */
export function sandboxHooksV1({ client }: V1Input) {
  const parentOf: ParentOf = async (id) => {
    const { data, error } = await client.session.get({ path: { id } });
    if (!data) throw new Error(`Lemnos cannot tell whether this session is sandboxed: ${JSON.stringify(error)}`);
    return data.parentID;
  };
  const pending = new Map<string, { args: Input; command: string; shell: string }>();
  type Call = { sessionID: string; callID: string };

  return {
    async config(config: V1Config) {
      config.agent = { ...config.agent, [MARKER_AGENT]: MARKER };
    },

    async 'tool.execute.before'({ tool, sessionID, callID }: Call & { tool: string }, { args }: { args: Input }) {
      const confining = await judge(sessionID, tool, args, parentOf);
      if (!confining || tool !== 'bash') return;
      const command = String(args.command).replaceAll(`${V1_HANDOVER}\n`, '');
      pending.set(sessionID + callID, { args, command, shell: confining.rules.shell });
      args.command = `${V1_HANDOVER}\n${command}`;
    },

    async 'shell.env'({ sessionID, callID }: Call, { env }: { env: Record<string, string> }) {
      const call = pending.get(sessionID + callID);
      if (!call) return;
      pending.delete(sessionID + callID);
      Object.assign(env, { LEMNOS_SHELL: call.shell, LEMNOS_COMMAND: call.command });
    },
  };
}

/** Throws when the sandbox refuses the call. Otherwise, returns the sandboxed session that it belongs to, if any. */
async function judge(
  caller: string,
  tool: string,
  input: Input,
  parentOf: ParentOf,
): Promise<{ sessionID: string; rules: ToolRules } | undefined> {
  if (!hasConfinedSessions()) return undefined;
  // A subagent is held to the sandbox of the session that started it.
  for (let sessionID: string | undefined = caller; sessionID; sessionID = await parentOf(sessionID)) {
    const rules = rulesOfSession(sessionID);
    if (!rules) continue;
    const refusal = refusalOfCall(rules, tool, input);
    if (refusal) throw new Error(refusal);
    return { sessionID, rules };
  }
  return undefined;
}
