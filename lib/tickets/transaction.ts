import { isUtf8 } from 'node:buffer';
import { existsSync, readFileSync } from 'node:fs';
import { mkdir, rename } from 'node:fs/promises';
import { dirname } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { LemnosError, UsageError } from '../base/errors.ts';
import { writeAtomic } from '../base/files.ts';
import { log } from './changes.ts';
import { type DamagedFile, MAX_TICKET_BYTES, type TicketFolder } from './folder.ts';
import { renderTicket, rewriteTicket } from './format/write.ts';
import { META_FILE, type Meta, renderMeta } from './meta.ts';
import { blankTicket, isDone, now, type Ticket, type TicketFields } from './ticket.ts';
import { ARCHIVE, TicketFile } from './ticket-file.ts';

/** Changes a ticket in place. When it throws, nothing is written. */
export type Change = (ticket: Ticket) => void;

export type NewTicket = Partial<Omit<Ticket, 'id'>> & { title: string };

/** Changes to one project, gathered in memory, so that a refusal half-way leaves every file as it was. */
export class Transaction {
  readonly #folder: TicketFolder;
  readonly #by: string | null;
  readonly #changed = new Map<string, TicketFile>();
  readonly #renames = new Map<string, string>();
  readonly #highest = new Map<string, number>();
  #everything: Map<string, TicketFile> | undefined;
  #meta: Meta | undefined;
  #damaged: DamagedFile[] | undefined;

  constructor(folder: TicketFolder, by: string | null) {
    this.#folder = folder;
    this.#by = by;
  }

  get hasChanges(): boolean {
    return this.#changed.size > 0 || this.#meta !== undefined;
  }

  /** Every ticket, archived ones included, with this transaction's changes. */
  all(): TicketFields[] {
    this.#everything ??= new Map(this.#folder.readAll({ archived: true }).map((found) => [found.fields.id, found]));
    for (const [id, found] of this.#changed) this.#everything.set(id, found);
    return Array.from(this.#everything.values(), ({ fields }) => fields);
  }

  find(id: string): Ticket | undefined {
    return (this.#known(id) ?? this.#folder.find(id))?.ticket;
  }

  get(id: string): Ticket {
    return this.#file(id).ticket;
  }

  /** Counters and sprints, to change in place. Refuses while their file is damaged, which is thus never replaced. */
  meta(): Meta {
    this.#meta ??= this.#folder.readMeta();
    if (!this.#meta) throw new LemnosError('damaged-meta', this.#folder.metaDamage);
    return this.#meta;
  }

  replaceMeta(meta: Meta): void {
    this.#meta = meta;
  }

  create(fields: NewTicket, prefix = 'T'): Ticket {
    if (fields.mapped_from) this.#refuseDuplicate(fields.mapped_from);
    const ticket = { ...blankTicket(), ...structuredClone(fields), id: this.mintId(prefix), created_at: now() };
    log(ticket, 'created');
    this.#finish(ticket, blankTicket());
    const created = this.put(`${ticket.id}.md`, renderTicket({ ...ticket, updated_at: ticket.created_at }));
    this.#settleEpic(created);
    return created;
  }

  edit(id: string, change: Change): Ticket {
    const { file, raw, ticket: before } = this.#file(id);
    const ticket = structuredClone(before);
    change(ticket);
    if (isDeepStrictEqual(ticket, before)) return before;
    if (raw.includes('\uFFFD') && !this.#changed.has(before.id) && !isUtf8(readFileSync(this.#folder.path(file)))) {
      throw new UsageError('not-utf8', `${this.#folder.path(file)} is not UTF-8. Save it as UTF-8, and try again.`);
    }
    this.#finish(ticket, before);
    const after = this.put(file, rewriteTicket(raw, ticket));
    if (isDone(after) !== isDone(before)) this.#settleEpic(after);
    return after;
  }

  archive(id: string): Ticket {
    const { file, ticket } = this.#file(id);
    if (ticket.archived) return ticket;
    if (existsSync(this.#folder.path(`${ARCHIVE}/${file}`))) {
      throw new UsageError('id-clash', `The archive already holds ${file}. Run \`lemnos ticket doctor\`.`);
    }
    this.rename(file, `${ARCHIVE}/${file}`);
    return { ...this.edit(id, (draft) => log(draft, 'archived')), archived: true };
  }

  /** Takes a ticket out of the archive. */
  restore(id: string): Ticket {
    const { file, ticket } = this.#file(id);
    if (!ticket.archived) return ticket;
    const liveName = file.slice(`${ARCHIVE}/`.length);
    if (existsSync(this.#folder.path(liveName))) {
      throw new UsageError(
        'id-clash',
        `${liveName} is both in the archive and outside it. Run \`lemnos ticket doctor\`.`,
      );
    }
    this.rename(file, liveName);
    return { ...this.edit(id, (draft) => log(draft, 'restored')), archived: false };
  }

  /** An id above the counter and above every file, so that a lost or merged counter never repeats one. */
  mintId(wanted: string): string {
    const prefix =
      wanted
        .replace(/[^\w-]/g, '')
        .replace(/^[_-]+/, '')
        .slice(0, 40) || 'T';
    this.#meta ??= this.#folder.readMeta();
    if (!this.#meta) this.#folder.warn(this.#folder.metaDamage);
    const number = 1 + Math.max(this.#meta?.seq.get(prefix) ?? 0, this.#highestInUse(prefix));
    this.#highest.set(prefix, number);
    this.#meta?.seq.set(prefix, number);
    return `${prefix}-${String(number).padStart(3, '0')}`;
  }

  /** Sets the whole text of a ticket's file. */
  put(file: string, raw: string): Ticket {
    const bytes = Buffer.byteLength(raw);
    if (bytes > MAX_TICKET_BYTES) {
      const cause = `${file} would have ${bytes} bytes, over the limit of ${MAX_TICKET_BYTES} for a ticket`;
      throw new UsageError('too-large', `${cause}. Put long text in a file, and add that as an artifact.`);
    }
    const changed = new TicketFile(file, raw);
    this.#changed.set(changed.ticket.id, changed);
    return changed.ticket;
  }

  rename(file: string, newName: string): void {
    this.#renames.set(file, newName);
  }

  async commit(): Promise<void> {
    // The counter goes first: after a crash, a number is skipped rather than used twice.
    if (this.#meta) await writeAtomic(this.#folder.path(META_FILE), renderMeta(this.#meta));
    for (const { file, raw } of this.#changed.values()) await writeAtomic(this.#folder.path(file), raw);
    for (const [file, newName] of this.#renames) {
      const target = this.#folder.path(newName);
      await mkdir(dirname(target), { recursive: true });
      await rename(this.#folder.path(file), target);
    }
  }

  /** Refuses to create a ticket for a source that a damaged file mentions, since that file may be its ticket. */
  #refuseDuplicate(source: string): void {
    this.#damaged ??= this.#folder.damagedFiles();
    const damaged = this.#damaged.find(({ raw }) => raw?.includes(source));
    if (damaged)
      throw new UsageError('damaged-ticket', `${source} may have a ticket: ${this.#folder.describeDamage(damaged)}`);
  }

  #known(id: string): TicketFile | undefined {
    return this.#changed.get(id) ?? this.#everything?.get(id);
  }

  #file(id: string): TicketFile {
    const found = this.#known(id) ?? this.#folder.get(id);
    return this.#changed.get(found.ticket.id) ?? found;
  }

  #highestInUse(prefix: string): number {
    // Ids match in any letter case, because some file systems take t-001.md for T-001.md.
    const numbered = new RegExp(`^(?:${ARCHIVE}/)?${prefix}-(\\d{1,15})\\D`, 'i');
    const higher = (highest: number, file: string) => Math.max(highest, Number(numbered.exec(file)?.[1] ?? 0));
    return this.#highest.get(prefix) ?? this.#folder.files({ archived: true }).reduce(higher, 0);
  }

  /** Restores a ticket's invariants after any change, and signs its new records. */
  #finish(ticket: Ticket, before: Ticket): void {
    ticket.updated_at = now();
    if (isDone(ticket)) Object.assign(ticket, { blocked: false, blocker: null });
    if (ticket.status !== before.status && (isDone(ticket) || ticket.status === 'in-progress')) ticket.stale = null;
    for (const key of ['history', 'comments', 'artifacts'] as const) {
      for (const record of ticket[key].slice(before[key].length)) record.by ??= this.#by;
    }
  }

  /** An epic that was mapped from a document is done when its children are. */
  #settleEpic(child: Ticket): void {
    const epic = child.epic ? (this.#known(child.epic) ?? this.#folder.readNamed(child.epic))?.ticket : undefined;
    if (epic?.mapped_from && !epic.stage) this.settle(epic);
  }

  /** Makes the epic done, or open again, as its children are. */
  settle(epic: Ticket): Ticket {
    // The epic's own dependencies answer most calls without reading the whole store.
    const finished =
      epic.depends_on.every((id) => isDone(this.find(id))) &&
      this.all().every((ticket) => ticket.epic !== epic.id || isDone(ticket));
    if (finished === isDone(epic)) return epic;
    return this.edit(epic.id, (draft) => {
      draft.status = finished ? 'done' : 'product-backlog';
      log(draft, 'updated:status');
    });
  }
}
