import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { listFolder, readRaw } from '../base/files.ts';
import { sessionsFolder } from './known-places.ts';
import type { ToolRules } from './tool-calls.ts';

// How Lemnos tells its plugin, inside opencode, which sessions are sandboxed: one file for each.

/** Holds a session to `rules` until the returned function is called. */
export function confineSession(sessionId: string, rules: ToolRules): () => void {
  mkdirSync(sessionsFolder(), { recursive: true });
  writeFileSync(fileOf(sessionId), JSON.stringify(rules));
  return () => rmSync(fileOf(sessionId), { force: true });
}

export function hasConfinedSessions(): boolean {
  return listFolder(sessionsFolder()).length > 0;
}

export function rulesOfSession(sessionId: string): ToolRules | undefined {
  const text = readRaw(fileOf(sessionId));
  return text === undefined ? undefined : JSON.parse(text);
}

function fileOf(sessionId: string): string {
  return join(sessionsFolder(), `${encodeURIComponent(sessionId)}.json`);
}
