import { closeSync, existsSync, openSync, readSync } from 'node:fs';
import { dirname, sep } from 'node:path';
import { hasCode, LemnosError, messageOf, UsageError } from '../base/errors.ts';
import { listFolder, readText } from '../base/files.ts';
import { type Location, projectsIn } from './location.ts';
import { META_FILE, type Meta, parseMeta } from './meta.ts';
import { TICKET_ID } from './ticket.ts';
import { ARCHIVE, TicketFile } from './ticket-file.ts';

export const MAX_TICKET_BYTES = 1024 * 1024;
const MAX_META_BYTES = 16 * MAX_TICKET_BYTES;

export interface DamagedFile {
  file: string;
  /** The file's text, which is absent when not even that could be read. */
  raw?: string;
  cause: string;
}

/** Reads one project's files. Each file is replaced whole, so reading needs no lock. */
export class TicketFolder {
  readonly location: Location;
  readonly warn: (message: string) => void;

  constructor(location: Location, warn: (message: string) => void) {
    this.location = location;
    this.warn = warn;
  }

  path(file: string): string {
    return this.location.folder + sep + file;
  }

  files({ archived = false } = {}): string[] {
    const namesIn = (folder: string) => listFolder(this.path(folder)).filter((name) => /^[^._].*\.md$/is.test(name));
    return archived ? [...namesIn(''), ...namesIn(ARCHIVE).map((name) => `${ARCHIVE}/${name}`)] : namesIn('');
  }

  /** Reads one ticket's file, or returns undefined when there is no such file. */
  read(file: string): TicketFile | DamagedFile | undefined {
    let raw: string | undefined;
    try {
      raw = readTicketText(this.path(file));
      return new TicketFile(file, raw);
    } catch (error) {
      return hasCode(error, 'ENOENT', 'ENOTDIR') ? undefined : { file, raw, cause: messageOf(error) };
    }
  }

  /** Every readable ticket once, in file name order. What is left out is named in a warning. */
  readAll(options?: { archived?: boolean }): TicketFile[] {
    const byId = new Map<string, TicketFile>();
    for (const file of this.files(options)) {
      const found = this.read(file);
      if (!found) continue;
      if ('cause' in found) {
        this.warn(this.describeDamage(found));
        continue;
      }
      const { id } = found.fields;
      const duplicate = byId.get(id);
      if (duplicate) this.warn(`${duplicate.file} and ${file} both hold ${id}. Run \`lemnos ticket doctor\`.`);
      if (!duplicate || file === `${id}.md`) byId.set(id, found);
    }
    return [...byId.values()];
  }

  damagedFiles(): DamagedFile[] {
    const found = this.files({ archived: true }).map((file) => this.read(file));
    return found.filter((each) => each !== undefined && 'cause' in each);
  }

  /** Looks only in the file named after the id, live or archived. */
  readNamed(id: string): TicketFile | undefined {
    if (!TICKET_ID.test(id)) return undefined;
    const found = this.read(`${id}.md`) ?? this.read(`${ARCHIVE}/${id}.md`);
    if (found && 'cause' in found) throw new LemnosError('damaged-ticket', this.describeDamage(found));
    return found?.fields.id === id ? found : undefined;
  }

  /** Finds a ticket by id, even one whose file was renamed, or whose id is typed in another letter case. */
  find(id: string): TicketFile | undefined {
    const hasId = ({ fields }: TicketFile) => fields.id.toLowerCase() === id.toLowerCase();
    return this.readNamed(id) ?? this.readAll({ archived: true }).find(hasId);
  }

  get(id: string): TicketFile {
    const found = this.find(id);
    if (found) return found;
    const { name, folder } = this.location;
    const others = existsSync(folder) ? [] : projectsIn(dirname(folder));
    const cause = `There is no ticket ${id} in project ${name}.`;
    if (others.length) throw new UsageError('no-ticket', `${cause} Choose a project: ${others.join(', ')}.`);
    throw new UsageError('no-ticket', cause, { shellAdvice: 'See `lemnos ticket list`.' });
  }

  readMetaText(): string | undefined {
    return readText(this.path(META_FILE), MAX_META_BYTES);
  }

  /** Reads the counters and sprints, or returns undefined when their file is damaged. */
  readMeta(): Meta | undefined {
    return parseMeta(this.readMetaText());
  }

  get metaDamage(): string {
    return this.describeDamage({ file: META_FILE, cause: 'it is not JSON with counters and sprints' });
  }

  describeDamage({ file, cause }: DamagedFile): string {
    return `${this.path(file)} cannot be read: ${cause}. Correct it, or run \`lemnos ticket doctor\`.`;
  }
}

const buffer = Buffer.allocUnsafeSlow(MAX_TICKET_BYTES + 1);

/** Reads a file with one bounded read, because asking for each file's size first would slow a listing by a fifth. */
function readTicketText(path: string): string {
  const descriptor = openSync(path, 'r');
  try {
    const bytes = readSync(descriptor, buffer, 0, buffer.length, 0);
    if (bytes > MAX_TICKET_BYTES) throw new Error(`it is over the limit of ${MAX_TICKET_BYTES} bytes for a ticket`);
    return buffer.toString('utf8', 0, bytes);
  } finally {
    closeSync(descriptor);
  }
}
