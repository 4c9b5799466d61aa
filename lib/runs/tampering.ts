// An agent that can write could change what judges its work. Such a change stays on disk, because it might be the
// user's own, but the run goes on reading the earlier text until a person changes the file again.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { listModules, listOverrides } from '../base/assets.ts';
import { PROJECT_CONFIG } from '../base/config.ts';
import { cleanText, type FileReader, portablePath, readRaw } from '../base/files.ts';
import { render, type TemplateName } from '../documents/templates.ts';
import type { Tampered } from './events.ts';
import { endOfHeartbeat, startHeartbeat } from './heartbeat.ts';
import { Key } from './key.ts';
import type { RunState } from './state.ts';
import type { RunContext } from './turn.ts';

type Texts = Record<string, string | null>;

/** The protected files as they were before the latest writing turn. */
const BEFORE_TURN = new Key<Texts>('protected');
/** True during a writing turn, and so also after a kill in one. */
const IN_TURN = new Key<boolean>('writing');
const TAMPERED = new Key<Tampered>('tampered');

/** Call it before a writing turn, and what it returns after. It protects the settings, and `documents`. */
export function watchForTampering(context: RunContext, documents: string[]): () => void {
  const { project, journal, ticket } = context;
  const { root } = project;
  // A job never reads the config in its worktree, which may hold keys that must stay out of its journal.
  const paths = [
    ...(ticket ? [] : [PROJECT_CONFIG, ...listModules(root).values()]),
    ...listOverrides(root),
    ...documents,
  ];
  const earlier = tamperedFiles(root, journal.state);
  update(context, TAMPERED, earlier);
  update(context, BEFORE_TURN, Object.fromEntries(paths.map((path) => [path, textOf(root, path)])));
  const stopHeartbeat = startHeartbeat(journal);
  update(context, IN_TURN, true);
  return () => {
    stopHeartbeat();
    update(context, TAMPERED, withChangesOfTurn(root, journal.state, earlier, Number.POSITIVE_INFINITY));
    update(context, IN_TURN, false);
  };
}

/** Closes the record of a writing turn that a kill cut short. Call it before the run changes a protected file itself. */
export function settleTampering(context: RunContext, found: Tampered = {}): void {
  if (!IN_TURN.in(context.journal.state) && Object.keys(found).length === 0) return;
  update(context, TAMPERED, { ...found, ...tamperedFiles(context.project.root, context.journal.state) });
  update(context, IN_TURN, false);
}

/** The protected files that an agent changed, and that no person has changed since. */
export function tamperedFiles(root: string, state: RunState): Tampered {
  const recorded = TAMPERED.in(state) ?? state.start.tampered ?? {};
  if (!IN_TURN.in(state)) return stillTampered(root, recorded);
  return withChangesOfTurn(root, state, recorded, endOfHeartbeat(root, state) ?? Number.POSITIVE_INFINITY);
}

function stillTampered(root: string, tampered: Tampered): Tampered {
  return Object.fromEntries(Object.entries(tampered).filter(([path, { after }]) => isSame(textOf(root, path), after)));
}

/** Reads files as they were before an agent of the run tampered with them. */
export function trustedReader(root: string, state: RunState): FileReader {
  return readerWithout(root, tamperedFiles(root, state));
}

export function readerWithout(root: string, tampered: Tampered): FileReader {
  return (path, maxBytes) => {
    const change = tampered[portablePath(root, path)];
    return change ? (change.before ?? undefined) : readRaw(path, maxBytes);
  };
}

export function renderIn({ project, journal }: RunContext, name: TemplateName, data: object, requiredParts?: string[]) {
  return render(project.root, name, data, { read: trustedReader(project.root, journal.state), requiredParts });
}

/** `earlier`, with what has changed since the latest turn began. A change after `endedAt` is a person's. */
function withChangesOfTurn(root: string, state: RunState, earlier: Tampered, endedAt: number): Tampered {
  const before = BEFORE_TURN.in(state) ?? {};
  const changes = [...new Set([...Object.keys(before), ...listOverrides(root)])].flatMap((path) => {
    const change = { before: (earlier[path] ?? { before: before[path] }).before ?? null, after: textOf(root, path) };
    const changedAt = statSync(join(root, path), { throwIfNoEntry: false })?.ctimeMs ?? 0;
    return isSame(change.before, change.after) || changedAt > endedAt ? [] : [[path, change]];
  });
  return { ...stillTampered(root, earlier), ...Object.fromEntries(changes) };
}

function textOf(root: string, path: string): string | null {
  return readRaw(join(root, path)) ?? null;
}

/** Ticks do not count, because code sets them. */
function isSame(a: string | null, b: string | null): boolean {
  const unticked = (text: string | null) => text && cleanText(text).replace(/\[[xX]\]/g, '[ ]');
  return unticked(a) === unticked(b);
}

function update<Value>({ journal }: RunContext, key: Key<Value>, value: Value): void {
  if (!isDeepStrictEqual(key.in(journal.state), value)) journal.append(key.event(value));
}
