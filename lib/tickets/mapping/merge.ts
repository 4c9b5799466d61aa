import { createHash } from 'node:crypto';

/**
 * Brings a document's values into a ticket that people also edit. The ticket keeps a fingerprint of each value that
 * the document last gave it, so a value without one is a person's, and stays.
 */
export class Merge {
  /** Fields that the document and a person have both changed. */
  readonly contested: string[] = [];
  readonly #before: Set<string>;
  readonly #now = new Set<string>();

  constructor(fingerprints: string | null) {
    this.#before = new Set(fingerprints?.split(' '));
  }

  get fingerprints(): string {
    return [...this.#now].join(' ');
  }

  /** Records that the document says `value`, and returns whether it did not at the last mapping. */
  isNew(field: string, value: string): boolean {
    this.#now.add(fingerprint(field, value));
    return !this.#wasMapped(field, value);
  }

  value(field: string, current: string, wanted: string): string {
    if (!this.isNew(field, wanted) || current === wanted) return current;
    if (this.#before.size === 0 || this.#wasMapped(field, current)) return wanted;
    this.contested.push(field);
    return current;
  }

  /** The document's items, less those that a person removed, then those that a person added. */
  list(field: string, current: string[], wanted: string[]): string[] {
    const merged = [
      ...wanted.filter((item) => this.isNew(field, item) || current.includes(item)),
      ...current.filter((item) => !wanted.includes(item) && !this.#wasMapped(field, item)),
    ];
    const isReordering = merged.length === current.length && merged.every((item) => current.includes(item));
    return isReordering ? current : merged;
  }

  #wasMapped(field: string, value: string): boolean {
    return this.#before.has(fingerprint(field, value));
  }
}

function fingerprint(field: string, value: string): string {
  return createHash('sha256').update(`${field} ${value}`).digest('base64url').slice(0, 5);
}
