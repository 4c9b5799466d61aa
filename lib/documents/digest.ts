import { oneLine, truncate } from '../base/text.ts';
import { Markdown } from './markdown.ts';

export const CHARS_PER_TOKEN = 4;
/** Below this many characters, an excerpt says too little to be worth its heading. */
const SHORTEST_EXCERPT = 120;

/** A document cut to about `tokens`: its title, then the start of each section, without code. */
export function digest(text: string, tokens: number): string {
  const limit = tokens * CHARS_PER_TOKEN;
  if (text.length <= limit) return text.trim();

  const markdown = new Markdown(text);
  const sections = markdown.sections.filter(({ depth }) => depth === 2);
  if (sections.length === 0) return truncate(text.trim(), limit);

  const lines = markdown.title ? [markdown.title] : [];
  const shown = sections.slice(0, Math.max(1, Math.floor(limit / SHORTEST_EXCERPT)));
  for (const [index, { heading, nodes }] of shown.entries()) {
    const prose = nodes.flatMap((node) => (node.type === 'code' ? [] : markdown.sourceOf(node))).join(' ');
    // What a short section leaves unused goes to the later ones.
    const share = Math.floor((limit - lines.join('\n').length) / (shown.length - index)) - 1;
    lines.push(truncate(`${heading}: ${oneLine(prose)}`, Math.max(1, share)));
  }
  return truncate(lines.join('\n'), limit);
}
