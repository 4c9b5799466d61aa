import type { Access } from '../engine.ts';
import { GIT_WRITES } from '../git-writes.ts';
import type { Rule } from './protocol.ts';

const READING = ['read', 'grep', 'glob', 'skill', 'external_directory'];
/** Lemnos's own tools that move tickets or spend money. */
const BOOKKEEPING = ['task_*', 'to_tickets', 'fleet_*', 'workflow_*', 'forge_*', 'ui_*', 'opencode'];
const WEB = ['webfetch', 'websearch'];

/**
 * The rules that hold an agent to `access`. They come after the agent's own, and the last match wins, so they never
 * allow anything outright: what stays open is left as the user's rules in `own` have it.
 */
export function accessRules(access: Access, own: Rule[]): Rule[] {
  if (access === 'write') {
    const gitWrites = GIT_WRITES.map((pattern) => deny('shell', pattern));
    return [...['question', ...BOOKKEEPING].map((action) => deny(action)), ...gitWrites];
  }
  // No shell at all: even `git diff` can write, through a redirection or --output.
  const open = access === 'research' ? [...READING, ...WEB] : READING;
  const kept = open.flatMap((action) =>
    own.filter((rule) => covers(rule.action, action)).map((rule) => ({ ...rule, action })),
  );
  return [deny('*'), ...kept];
}

function deny(action: string, resource = '*'): Rule {
  return { action, resource, effect: 'deny' };
}

function covers(pattern: string, action: string): boolean {
  const source = pattern
    .replace(/[^\w*?]/g, '\\$&')
    .replaceAll('*', '.*')
    .replaceAll('?', '.');
  return new RegExp(`^${source}$`).test(action);
}
