// Checkboxes as people write them: `[x]` and `[ ]`, but also `[~]`, `[/]`, `[ x]` and `[]`.
import type { ListItem } from 'mdast';
import type { Markdown } from './markdown.ts';

/** A letter or digit in brackets, as in `[P]` or `[1]`, is a tag or a reference and no box. */
export const BOX = String.raw`\[ ?(?:[xX]|[^\s\p{L}\p{N}\]]\uFE0F?)? ?\]`;
const TICK = /[xX✓✔✅]/;
const BOX_THEN_TEXT = new RegExp(String.raw`^(${BOX})(\\?\*)?\s+(\S.*)$`, 'su');

export interface Checkbox {
  /** Only a tick is done. */
  done: boolean;
  /** Kiro writes `[ ]*`. */
  optional: boolean;
  /** The rest of the item's first paragraph. */
  text: string;
  /** Counted from 0. */
  line: number;
}

export function checkboxOf(markdown: Markdown, { children: [first] }: ListItem): Checkbox | undefined {
  const [, box = '', star, text] = (first?.type === 'paragraph' && BOX_THEN_TEXT.exec(markdown.sourceOf(first))) || [];
  const line = (first?.position?.start.line ?? 1) - 1;
  return text ? { done: TICK.test(box), optional: Boolean(star), text, line } : undefined;
}

/** Ticks or clears the box on each of the lines, and changes no other byte. */
export function withBoxes(raw: string, boxes: Pick<Checkbox, 'line' | 'done'>[]): string {
  const lines = raw.split(/(?<=\n|\r(?!\n))/);
  for (const { line, done } of boxes)
    lines[line] = lines[line]?.replace(new RegExp(BOX, 'u'), done ? '[x]' : '[ ]') ?? '';
  return lines.join('');
}
