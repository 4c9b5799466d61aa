import type { Command } from '../base/processes.ts';
import { eventReader } from './claude-events.ts';
import { claudeSandboxArguments } from './claude-sandbox.ts';
import type { Access, Engine } from './engine.ts';
import { GIT_WRITES } from './git-writes.ts';
import { headlessCatalog, headlessTurn, vendorModel } from './headless.ts';
import { RETRIES_BEFORE_FALLBACK } from './provider-failure.ts';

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
        ...(turn.budgetUsd ? [`--max-budget-usd=${turn.budgetUsd}`] : []),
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
