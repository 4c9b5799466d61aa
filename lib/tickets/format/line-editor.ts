/** Edits a text by its original line numbers. Every other byte stays, and new lines end as the first line does. */
export class LineEditor {
  readonly #lines: { text: string; ending: string; added: string }[];
  readonly #ending: string;
  readonly #lacksFinalEnding: boolean;

  constructor(raw: string) {
    this.#ending = /\r\n?|\n/.exec(raw)?.[0] ?? '\n';
    this.#lacksFinalEnding = !/[\r\n]/.test(raw.slice(-1));
    const lines = (this.#lacksFinalEnding ? raw + this.#ending : raw).matchAll(/([^\r\n]*)(\r\n?|\n)/g);
    this.#lines = Array.from(lines, ([, text = '', ending = '']) => ({ text, ending, added: '' }));
  }

  replace(line: number, text: string): void {
    this.#at(line).text = text;
  }

  remove(line: number): void {
    Object.assign(this.#at(line), { text: '', ending: '' });
  }

  insertAfter(line: number, texts: string[]): void {
    this.#at(line).added += texts.map((text) => text + this.#ending).join('');
  }

  toString(): string {
    const whole = this.#lines.map(({ text, ending, added }) => text + ending + added).join('');
    return this.#lacksFinalEnding ? whole.replace(/(\r\n?|\n)$/, '') : whole;
  }

  #at(line: number) {
    const found = this.#lines[line];
    if (!found) throw new RangeError(`There is no line ${line}.`);
    return found;
  }
}
