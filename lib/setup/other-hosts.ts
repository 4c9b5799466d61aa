import { homedir } from 'node:os';
import { join } from 'node:path';
import { parseDocument, stringify } from 'yaml';
import * as z from 'zod';
import { UsageError } from '../base/errors.ts';
import { readRaw, withLineEndingsOf, writeAtomic } from '../base/files.ts';
import { parseJsonc } from '../base/jsonc.ts';
import { withJsoncValue } from '../base/jsonc-edit.ts';
import { packageRoot } from '../base/package.ts';

export const Host = z.enum(['hermes', 'claude', 'codex']);
export type Host = z.infer<typeof Host>;

/** The server is started by name, so that the entry holds no path of this machine. */
const SERVER = { command: 'lemnos', args: ['mcp'] };

interface HostFile {
  path(root: string): string;
  /** Returns the file's text with the entry added, or undefined if it has the entry already. */
  withEntry(text: string, path: string): string | undefined;
}

const FILES: Record<Host, HostFile> = {
  claude: {
    path: (root) => join(root, '.mcp.json'),
    withEntry: (text, path) =>
      z.object({ mcpServers: z.object({ lemnos: z.object({}) }) }).safeParse(parseJsonc(text, path)).success
        ? undefined
        : withJsoncValue(text, ['mcpServers', 'lemnos'], SERVER),
  },

  codex: {
    path: () => join(process.env.CODEX_HOME || join(homedir(), '.codex'), 'config.toml'),
    withEntry(text, path) {
      if (/^\s*\[?\s*mcp_servers\s*\.\s*"?lemnos\b/m.test(text)) return undefined;
      if (/^\s*(?:mcp_servers|lemnos)\s*=/m.test(text)) throw byHand(path, 'lists its servers inline');
      return appended(
        text,
        `[mcp_servers.lemnos]\ncommand = "${SERVER.command}"\nargs = ${JSON.stringify(SERVER.args)}\n`,
      );
    },
  },

  hermes: {
    path: () => join(process.env.HERMES_HOME || join(homedir(), '.hermes'), 'config.yaml'),
    withEntry(text, path) {
      const document = parseDocument(text);
      if (document.errors.length) throw byHand(path, 'is not valid YAML');
      if (document.hasIn(['mcp_servers', 'lemnos'])) return undefined;
      if (!document.has('mcp_servers')) return appended(text, stringify({ mcp_servers: { lemnos: SERVER } }));
      if (!document.get('mcp_servers')) document.set('mcp_servers', document.createNode({}));
      document.setIn(['mcp_servers', 'lemnos'], SERVER);
      return document.toString({ lineWidth: 0 });
    },
  },
};

export interface HostEntry {
  file: string;
  entry: string;
  /** The skill that says when to delegate. */
  skill: string;
  added: boolean;
}

/** The MCP entry that gives another agent Lemnos's tools. With `add`, it goes into that agent's settings. */
export async function connectHost(host: Host, root: string, add: boolean): Promise<HostEntry> {
  const { path, withEntry } = FILES[host];
  const file = path(root);
  const changed = add ? withEntry(readRaw(file) ?? '', file) : undefined;
  if (changed) await writeAtomic(file, changed);
  const skill = join(packageRoot, 'skills/opencode-delegation');
  return { file, entry: withEntry('', file) ?? '', skill, added: changed !== undefined };
}

function appended(text: string, entry: string): string {
  const addition = text.trim() ? `${text.endsWith('\n') ? '' : '\n'}\n${entry}` : entry;
  return text + withLineEndingsOf(text, addition);
}

function byHand(path: string, cause: string): UsageError {
  return new UsageError('cannot-edit', `${path} ${cause}. Leave --add out, and paste the entry in yourself.`);
}
