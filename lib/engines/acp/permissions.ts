import { resolve } from 'node:path';
import type { ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk/unstable';
import * as z from 'zod';
import { isInside } from '../../sandbox/paths.ts';
import type { Access, Turn } from '../engine.ts';
import { writesGit } from '../git-writes.ts';

const READING: ToolKind[] = ['read', 'search', 'think'];

/** No shell in a read-only step: even `git diff` can write, through a redirection or --output. */
const ALLOWED: Record<Access, ToolKind[]> = {
  read: READING,
  research: [...READING, 'fetch'],
  write: [...READING, 'edit', 'delete', 'move', 'execute'],
};

const ShellInput = z.object({ command: z.union([z.string(), z.array(z.string())]) });

/** What becomes of a tool call that the agent asks about. `ask` leaves it to a person. */
export function ruleOn(call: ToolCallUpdate, turn: Pick<Turn, 'access' | 'directory'>): 'once' | 'reject' | 'ask' {
  const kind = call.kind ?? 'other';
  if (!ALLOWED[turn.access].includes(kind)) return turn.access === 'write' ? 'ask' : 'reject';
  if (kind === 'execute' && commandsOf(call).some(writesGit)) return 'reject';
  return pathsOf(call).every((path) => isInside(resolve(turn.directory, path), resolve(turn.directory)))
    ? 'once'
    : 'ask';
}

export function pathsOf({ locations, content }: ToolCallUpdate): string[] {
  const edited = content?.flatMap((part) => (part.type === 'diff' ? part.path : [])) ?? [];
  return [...new Set([...(locations?.map(({ path }) => path) ?? []), ...edited])];
}

/** The protocol has no field for the command. It is the title, or in the input: as a line, as argv, or after `sh -c`. */
function commandsOf({ title, rawInput }: ToolCallUpdate): string[] {
  const words = [ShellInput.safeParse(rawInput).data?.command ?? []].flat();
  return [title ?? '', words.join(' '), ...words];
}
