// Which tasks of a Markdown list wait for which: as the list says in words, and by its order.
import { reachable } from '../../../base/graph.ts';
import { oneLine } from '../../../base/text.ts';
import { listItems, type Markdown } from '../../../documents/markdown.ts';
import { type Entry, ID } from './entries.ts';

const NAME = String.raw`(?<![\w.])${ID}(?![\w]|\.\d)`;
/** One id, or a range of them. */
const SPAN = `${NAME}(?: ?[-–] ?${NAME})?`;
const SPANS = `${SPAN}(?:(?:, and |, ?| and | ?[&+/] ?)(?:[Tt]ask )?${SPAN})*`;
const WAITS = 'depends? (?:up)?on|dependenc(?:y|ies)|after|requires?|needs?|blocked by';
const PRECEDES = 'blocks?|before|→|-+>';
const STATEMENT = new RegExp(
  String.raw`\b(${WAITS}|blocks|before)\b[*:]* +\(?(tasks? )?(${SPANS})(\s*(?:[).;_]|$))?`,
  'gim',
);
const RELATION = new RegExp(`(?<![a-z])(${WAITS}|${PRECEDES})(?![a-z])`, 'i');
const isReversed = (verb: string) => new RegExp(`^(?:${PRECEDES})$`, 'i').test(verb);

export class Dependencies {
  readonly warnings: string[] = [];
  readonly #entries: Entry[];
  readonly #waitsFor: Map<Entry, Entry[]>;
  readonly #unresolved: Map<Entry, string[]>;

  constructor(entries: Entry[], markdown: Markdown) {
    this.#entries = entries;
    this.#waitsFor = new Map(entries.map((entry) => [entry, []]));
    this.#unresolved = new Map(entries.map((entry) => [entry, []]));
    for (const entry of entries) this.#readStatements(entry);
    for (const sentence of sentencesOnDependencies(markdown, entries)) this.#readSentence(sentence);
    this.#linkInOrder();
  }

  of(entry: Entry): Entry[] {
    return this.#waitsFor.get(entry) ?? [];
  }

  /** The names that stand for no task, as written. */
  unresolvedOf(entry: Entry): string[] {
    return this.#unresolved.get(entry) ?? [];
  }

  /** Reads `(depends on T012, T013)`, `after task 2` or `blocks T007`. */
  #readStatements(entry: Entry): void {
    for (const [said, verb = '', taskWord, list = '', ending] of entry.statements.join('\n').matchAll(STATEMENT)) {
      const isExplicit = /^depends/i.test(verb);
      // `after 3 retries` and `requires 2.1 GB` name no task.
      if (!isExplicit && !taskWord && ending === undefined && /^\d/.test(list)) continue;
      for (const span of spansIn(list)) {
        const others = this.#named(span);
        if (others.length === 0 && (isExplicit || taskWord || !/^\d/.test(span))) this.unresolvedOf(entry).push(span);
        // A cycle that the list states outright is refused later, by name.
        if (isExplicit) this.of(entry).push(...others.filter((other) => other !== entry));
        else if (isReversed(verb)) this.#link(others, [entry], said);
        else this.#link([entry], others, said);
      }
    }
  }

  /** Reads `T003 depends on T001`, `Tests (T004-T007) before T008` or `T001 → T002 → T003`. */
  #readSentence(sentence: string): void {
    const hasBareNumbers = this.#entries.every(({ id }) => !id.startsWith('T'));
    const spansOf = (text = '') =>
      spansIn(text.replace(/\b(?:phases?|stor(?:y|ies)|steps?) [\d, –-]+/gi, '')).filter(
        (span) => hasBareNumbers || span.startsWith('T'),
      );
    const parts = sentence.split(RELATION);
    let isRead = false;
    for (let verb = 1; verb < parts.length; verb += 2) {
      const [left, right] = [spansOf(parts[verb - 1]), spansOf(parts[verb + 1])];
      const [later, earlier] = isReversed(parts[verb] ?? '') ? [right, left] : [left, right];
      const waiting = later.flatMap((span) => this.#named(span));
      isRead ||= waiting.length > 0 && earlier.length > 0;
      for (const span of earlier) {
        const others = this.#named(span);
        if (others.length) this.#link(waiting, others, sentence);
        else for (const entry of waiting) this.unresolvedOf(entry).push(span);
      }
    }
    const namesTask = spansOf(sentence).some((span) => this.#named(span).length > 0);
    if (namesTask && !isRead && !/parallel|independent|no dependenc|\bnone\b/i.test(sentence))
      this.warnings.push(`Only the order of the list stands for this dependency: ${sentence}`);
  }

  /** A range means all in it, and `2` means every `2.x`. */
  #named(span: string): Entry[] {
    const ends = span.split(/ ?[-–] ?/);
    const isNamed = (name?: string) => (entry: Entry) =>
      entry.isNumbered && (entry.id === name || entry.id.startsWith(`${name}.`));
    const [from, to] = [this.#entries.findIndex(isNamed(ends[0])), this.#entries.findLastIndex(isNamed(ends.at(-1)))];
    return from < 0 ? [] : this.#entries.slice(from, to + 1);
  }

  /** Loose words may have been misread, so a link that would close a cycle is reported and left out. */
  #link(later: Entry[], earlier: Entry[], said: string): void {
    for (const entry of later) {
      for (const other of earlier.filter((each) => each !== entry)) {
        if (this.#waits(other, entry)) this.warnings.push(`Left out a dependency that would make a cycle: ${said}`);
        else this.of(entry).push(other);
      }
    }
  }

  #waits(entry: Entry, other: Entry): boolean {
    return reachable(entry, (each) => this.of(each)).includes(other);
  }

  /** Each task waits for the one before. Neighbours marked [P] run side by side, and nothing waits for an optional one. */
  #linkInOrder(): void {
    // A stated dependency on a later task overrides the order in the file.
    const named = new Set([...this.#waitsFor.values()].flat());
    let [previous, current]: [Entry[], Entry[]] = [[], []];
    for (const [index, entry] of this.#entries.entries()) {
      if (current.length && !runsBeside(entry, this.#entries[index - 1])) {
        // A task that was ticked out of turn holds nothing back, so the open ones before it must.
        const stillOpen = current.some(({ done }) => !done) ? [] : previous.filter(({ done }) => !done);
        [previous, current] = [[...stillOpen, ...current], []];
      }
      this.of(entry).push(...previous.filter((earlier) => !(named.has(entry) && this.#waits(earlier, entry))));
      if (!entry.optional) current.push(entry);
    }
  }
}

function runsBeside(entry: Entry, before: Entry | undefined): boolean {
  return entry.tags.includes('P') && Boolean(before?.tags.includes('P')) && entry.section === before?.section;
}

function spansIn(text: string): string[] {
  return text.match(new RegExp(SPAN, 'g')) ?? [];
}

/** A section such as "Update dependencies" holds tasks, and says nothing of their order. */
function sentencesOnDependencies(markdown: Markdown, entries: Entry[]): string[] {
  const withTasks = new Set(entries.map(({ section }) => section));
  const nodes = markdown.sections
    .filter((section) => /^\P{L}*(?:task )?dependenc/iu.test(section.heading) && !withTasks.has(section))
    .flatMap(({ nodes }) => nodes);
  const blocks = new Set([...nodes, ...listItems(nodes).flatMap(({ children }) => children)]);
  return [...blocks]
    .flatMap((node) => (node.type === 'paragraph' ? markdown.sourceOf(node) : node.type === 'code' ? node.value : []))
    .flatMap((text) => text.split(/\n|; |(?<=\D\.|T\d+\.) /))
    .map(oneLine);
}
