import * as z from 'zod';
import type { Command } from '../base/processes.ts';
import { oneLine, truncate } from '../base/text.ts';
import { claudeSandboxArguments } from './claude-sandbox.ts';
import { type Access, type Engine, EngineError, providerError, RETRIES_BEFORE_FALLBACK, type Turn } from './engine.ts';
import { GIT_WRITES } from './git-writes.ts';
import { type EventReader, headlessCatalog, headlessTurn, vendorModel } from './headless.ts';

const SIGN_IN = 'Start claude and type /login.';
const READING = 'Read,Grep,Glob,Skill';
const WEB = 'WebFetch,WebSearch';
// A list of tools does not limit those of MCP servers, so a read-only step loads none.
const READ_ONLY = ['--permission-mode=dontAsk', '--strict-mcp-config'];

const ACCESS: Record<Access, string[]> = {
  read: [...READ_ONLY, `--tools=${READING}`],
  research: [...READ_ONLY, `--tools=${READING},${WEB}`, `--allowedTools=${WEB}`],
  write: [
    '--permission-mode=acceptEdits',
    '--allowedTools=Bash',
    `--disallowedTools=${['AskUserQuestion', ...GIT_WRITES.map((pattern) => `Bash(${pattern})`)].join(',')}`,
  ],
};

const Tokens = z
  .object({ input_tokens: z.number(), output_tokens: z.number(), cache_creation_input_tokens: z.number().nullish() })
  .transform((usage) => usage.input_tokens + usage.output_tokens + (usage.cache_creation_input_tokens ?? 0));

const Block = z.object({
  id: z.string().optional(),
  name: z.string().optional(),
  text: z.string().optional(),
  tool_use_id: z.string().optional(),
});

const Event = z.discriminatedUnion('type', [
  z.object({ type: z.literal('stream_event') }),
  z.discriminatedUnion('subtype', [
    z.object({ type: z.literal('system'), subtype: z.literal('init'), session_id: z.string() }),
    z.object({
      type: z.literal('system'),
      subtype: z.literal('api_retry'),
      error_status: z.number().nullable(),
      error: z.string(),
    }),
  ]),
  z.object({
    type: z.literal('assistant'),
    message: z.object({ id: z.string(), content: z.array(Block), usage: Tokens }),
  }),
  z.object({ type: z.literal('user'), message: z.object({ content: z.array(Block) }) }),
  z.object({
    type: z.literal('result'),
    subtype: z.string(),
    is_error: z.boolean(),
    result: z.string().default(''),
    errors: z.array(z.string()).default([]),
    api_error_status: z.number().nullish(),
    startup_failure_reason: z.string().nullish(),
    total_cost_usd: z.number(),
    usage: Tokens,
  }),
]);
type Event = z.output<typeof Event>;

/** Claude Code, as `claude -p`. */
export function claudeEngine(command: Command, root: string): Engine {
  // Claude Code states the cost of a whole conversation.
  const costs = new Map<string, number>();
  return {
    catalog: () => headlessCatalog('claude', command, root),
    close: async () => {},
    async run(turn) {
      const { model, effort } = vendorModel('anthropic', turn.agent.model);
      const args = [
        ...['--print', '--verbose', '--output-format=stream-json', '--include-partial-messages'],
        ...ACCESS[turn.access],
        ...(await claudeSandboxArguments(turn)),
        ...(model ? [`--model=${model}`] : []),
        ...(effort ? [`--effort=${effort}`] : []),
      ];
      const impatient = turn.agent.fallbacks?.length;
      return headlessTurn(turn, (conversation) => ({
        command: [...command, ...args, ...(conversation ? [`--resume=${conversation}`] : [])],
        env: impatient ? { CLAUDE_CODE_MAX_RETRIES: `${RETRIES_BEFORE_FALLBACK}` } : {},
        reader: eventReader(turn, costs),
      }));
    },
  };
}

function eventReader(turn: Turn, costs: Map<string, number>): EventReader<Event> {
  const runningTools = new Set<string>();
  // One message comes as several events, each with its usage.
  const tokensByMessage = new Map<string, number>();
  let latest = 'waiting for the model';
  let sessionId: string | undefined;
  let costBefore = 0;

  function read(event: Event): string | undefined {
    switch (event.type) {
      case 'system':
        if (event.subtype === 'init') {
          sessionId = event.session_id;
          costBefore = costs.get(sessionId) ?? 0;
          break;
        }
        // Claude Code would retry even a wrong key, for minutes.
        if (event.error_status === 401) throw providerError(401, event.error, SIGN_IN);
        latest = `retrying: ${event.error}`;
        break;
      case 'assistant':
        for (const { id, name, text } of event.message.content) {
          if (id && name) runningTools.add(id);
          latest = name ?? text ?? latest;
        }
        tokensByMessage.set(event.message.id, event.message.usage);
        turn.onUsage({ costUsd: 0, tokens: [...tokensByMessage.values()].reduce((a, b) => a + b) }, !runningTools.size);
        break;
      case 'user':
        for (const { tool_use_id = '' } of event.message.content) runningTools.delete(tool_use_id);
        break;
      case 'result':
        if (sessionId) costs.set(sessionId, event.total_cost_usd);
        turn.onUsage({ costUsd: event.total_cost_usd - costBefore, tokens: event.usage }, true);
        // A failed request, too, has the subtype "success".
        if (event.is_error || event.subtype !== 'success') throw failure(event);
        return event.result;
    }
    turn.onActivity({ text: truncate(oneLine(latest), 200), waiting: runningTools.size > 0 });
    return undefined;
  }

  return { schema: Event, read, conversation: () => sessionId };
}

function failure(event: Extract<Event, { type: 'result' }>): EngineError {
  const { api_error_status: status, result, errors, subtype } = event;
  const cause = result || errors.join(' ') || subtype;
  if (event.startup_failure_reason) return new EngineError('set-up', `Claude Code did not start: ${oneLine(cause)}`);
  if (!status && /\/login\b/.test(cause)) return new EngineError('set-up', `Claude Code is not signed in. ${SIGN_IN}`);
  if (/credit balance is too low/i.test(cause)) return providerError(402, cause, SIGN_IN);
  const unreachable = /unable to connect|connection (?:error|refused)|timed out/i.test(cause);
  return providerError(status ?? (unreachable ? 503 : undefined), cause, SIGN_IN);
}
