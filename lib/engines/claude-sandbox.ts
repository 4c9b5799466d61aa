import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { builtFile } from '../base/package.ts';
import { shellWord } from '../base/text.ts';
import type { Turn } from './engine.ts';

/**
 * The arguments that make Claude Code start its commands in our sandbox, and ask a hook about its other tools. Its own
 * sandbox would let commands inherit its key, and would leave files of its own in the working tree.
 */
export async function claudeSandboxArguments({ sandbox: turnSandbox, access }: Turn): Promise<string[]> {
  if (!turnSandbox) return [];
  const sandbox = await turnSandbox.open();
  const rules = sandbox.toolRules(access === 'research');
  const file = join(sandbox.files.folder, 'rules.json');
  writeFileSync(file, JSON.stringify(rules));
  // Any other exit code would let the call through.
  const command = `${[process.execPath, builtFile('claude-hook.js'), file].map(shellWord).join(' ')} || exit 2`;
  const settings = {
    env: { CLAUDE_CODE_SHELL_PREFIX: rules.shell, CLAUDE_CODE_TMPDIR: sandbox.files.tmp },
    sandbox: { enabled: false },
    disableAllHooks: false,
    hooks: {
      PreToolUse: [{ matcher: 'Read|Grep|Glob|Write|.*Edit|WebFetch|mcp__.*', hooks: [{ type: 'command', command }] }],
    },
  };
  return [`--settings=${JSON.stringify(settings)}`];
}
