import { basename } from 'node:path';
import type { DamagedFile, TicketFolder } from '../folder.ts';
import { type Meta, parseMeta, splitId } from '../meta.ts';
import type { Ticket } from '../ticket.ts';
import { TicketFile } from '../ticket-file.ts';

/** Two tickets that were given one id in different clones, and that git then merged into one file. */
export interface MergedClash {
  file: string;
  ours: TicketFile;
  theirs: TicketFile;
}

/** Every file of a project, sorted by what is wrong with it. */
export interface Survey {
  sound: TicketFile[];
  damaged: DamagedFile[];
  merged: MergedClash[];
  /** Files whose id belongs to the ticket in another file. */
  duplicates: { copy: TicketFile; owner: string }[];
}

const CONFLICT = /^<{7} .*\r?\n([\s\S]*?)(?:^\|{7}[\s\S]*?)?^={7}\r?\n([\s\S]*?)^>{7} .*\r?\n?/gm;

export function survey(folder: TicketFolder): Survey {
  const result: Survey = { sound: [], damaged: [], merged: [], duplicates: [] };
  const files = folder.files({ archived: true }).flatMap((file) => folder.read(file) ?? []);
  const owners = new Map<string, string>();
  // The file that is named after an id keeps it.
  for (const found of files.toSorted((a, b) => Number(isNamedAfterId(b)) - Number(isNamedAfterId(a)))) {
    const clash = splitClash(found);
    if (clash) {
      result.merged.push(clash);
    } else if ('cause' in found) {
      result.damaged.push(found);
    } else {
      const owner = owners.get(found.ticket.id);
      if (owner) result.duplicates.push({ copy: found, owner });
      else result.sound.push(found);
      owners.set(found.ticket.id, owner ?? found.file);
    }
  }
  return result;
}

export function isNamedAfterId(found: TicketFile | DamagedFile): boolean {
  return 'ticket' in found && basename(found.file) === `${found.ticket.id}.md`;
}

/** The prefixes whose counter is below an id in use, each with that id's number. */
export function lowCounters(meta: Meta, tickets: Ticket[]): Map<string, number> {
  const low = new Map<string, number>();
  for (const { prefix, number } of tickets.flatMap(({ id }) => splitId(id) ?? [])) {
    if (number > (low.get(prefix) ?? meta.seq.get(prefix) ?? 0)) low.set(prefix, number);
  }
  return low;
}

/** Merges both sides of a conflicted _meta.json, unless they disagree about a sprint. */
export function mergeMeta(text = ''): Meta | undefined {
  const [ours, theirs] = conflictSides(text).map((side) => parseMeta(side));
  if (!ours || !theirs) return undefined;
  for (const [prefix, number] of theirs.seq) ours.seq.set(prefix, Math.max(number, ours.seq.get(prefix) ?? 0));
  for (const [id, sprint] of theirs.sprints) {
    const own = ours.sprints.get(id);
    if (own && (own.created_at !== sprint.created_at || own.goal !== sprint.goal)) return undefined;
    if (own?.status !== 'closed') ours.sprints.set(id, sprint);
  }
  return { ...ours, counter: Math.max(ours.counter, theirs.counter), others: { ...theirs.others, ...ours.others } };
}

function splitClash(found: TicketFile | DamagedFile): MergedClash | undefined {
  if (!('cause' in found)) return undefined;
  const { file, raw = '' } = found;
  try {
    const [ours, theirs] = conflictSides(raw).map((side) => new TicketFile(file, side));
    // Created at the same moment, it is one ticket that was edited on both sides, and a person must choose.
    return ours && theirs && ours.ticket.created_at !== theirs.ticket.created_at ? { file, ours, theirs } : undefined;
  } catch {
    return undefined;
  }
}

function conflictSides(text: string): string[] {
  return text.search(CONFLICT) < 0 ? [] : [text.replace(CONFLICT, '$1'), text.replace(CONFLICT, '$2')];
}
