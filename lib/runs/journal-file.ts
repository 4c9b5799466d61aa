import {
  closeSync,
  existsSync,
  fdatasyncSync,
  ftruncateSync,
  mkdirSync,
  openSync,
  readSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { ensureIgnoredFolder } from '../base/files.ts';

/** A journal on disk, open for appending. Its descriptor keeps the content even when the file is deleted. */
export class JournalFile {
  readonly #path: string;
  #fd: number;
  #bytes: number;

  /** `bytes` is the length of the file's whole lines. */
  constructor(path: string, bytes: number) {
    this.#path = path;
    this.#bytes = bytes;
    this.#fd = openSync(path, 'a+');
  }

  append(line: string): void {
    // Cuts off what a kill or a full disk left of an earlier line.
    ftruncateSync(this.#fd, this.#bytes);
    writeFileSync(this.#fd, line);
    this.#bytes += Buffer.byteLength(line);
  }

  flush(): void {
    fdatasyncSync(this.#fd);
  }

  get isDeleted(): boolean {
    return !existsSync(this.#path);
  }

  /** Writes a deleted file again, with its folders. */
  restore(): void {
    const content = Buffer.alloc(this.#bytes);
    readSync(this.#fd, content, 0, content.length, 0);
    const folder = dirname(this.#path);
    ensureIgnoredFolder(dirname(folder));
    mkdirSync(folder, { recursive: true });
    writeFileAtomic.sync(this.#path, content);
    const restored = openSync(this.#path, 'a+');
    closeSync(this.#fd);
    this.#fd = restored;
  }

  close(): void {
    closeSync(this.#fd);
  }
}
