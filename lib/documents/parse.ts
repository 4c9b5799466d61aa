// Parsing is slow, and slows with the square of a document's lists. A run also reads one plan in many versions: with
// and without front matter, and with other ticks. So a long document is parsed section by section, each only once.
import type { Nodes, RootContent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';

/** A text up to this length is parsed whole. */
const SHORT_CHARS = 16_000;
/** Room for the sections of a document of the largest size, and for two versions of it. */
const CACHE_CHARS = 2_000_000;
const HEADING = /(?<=\n)#{1,6} [^\r\n]*/g;
/** A link's definition changes how every other section reads. */
const DEFINITION = /\[[^[\]]+\]:/;

const cache = new Map<string, readonly RootContent[]>();
let cachedChars = 0;

/** The top-level nodes of a text. They are shared between callers, and must not be changed. */
export function parseMarkdown(text: string): readonly RootContent[] {
  return cached(text, text.length > SHORT_CHARS && !DEFINITION.test(text) ? parseBySection : parseWhole);
}

function cached(text: string, parse: (text: string) => RootContent[]): readonly RootContent[] {
  const known = cache.get(text);
  if (known) return known;
  const nodes = parse(text);
  if (cachedChars + text.length > CACHE_CHARS) {
    cache.clear();
    cachedChars = 0;
  }
  cache.set(text, nodes);
  cachedChars += text.length;
  return nodes;
}

function parseWhole(text: string): RootContent[] {
  // A no-break space after `##`, as some keyboards type, would hide a whole section.
  return fromMarkdown(text.replaceAll('\u00a0', ' ')).children;
}

function parseBySection(text: string): RootContent[] {
  const sections: RootContent[][] = [];
  let [offset, lines, nextTry] = [0, 0, 0];
  for (const { 0: heading, index } of text.matchAll(HEADING)) {
    if (index < nextTry) continue;
    const nodes = cached(text.slice(offset, index + heading.length), parseWhole);
    const last = nodes.at(-1);
    if (last?.type === 'heading' && last.position) {
      sections.push(nodes.slice(0, -1).map((node) => shifted(node, offset, lines)));
      [offset, lines] = [index, lines + last.position.start.line - 1];
    } else {
      // The line is inside a code block. Doubling the stretch keeps a long block from being parsed over and over.
      nextTry = index + (index - offset);
    }
  }
  const rest = cached(text.slice(offset), parseWhole).map((node) => shifted(node, offset, lines));
  return [...sections.flat(), ...rest];
}

/** A copy of a section's node, with the positions that it has in the whole text. */
function shifted<Node extends Nodes>(node: Node, offset: number, lines: number): Node {
  const move = (point: { line: number; column: number; offset?: number }) => ({
    line: point.line + lines,
    column: point.column,
    offset: (point.offset ?? 0) + offset,
  });
  return {
    ...node,
    position: node.position && { start: move(node.position.start), end: move(node.position.end) },
    ...('children' in node && { children: node.children.map((child) => shifted(child, offset, lines)) }),
  };
}
