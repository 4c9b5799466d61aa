import { cleanText } from '../base/files.ts';
import { oneLine } from '../base/text.ts';
import { listItems, Markdown } from './markdown.ts';

export interface ChecklistItem {
  text: string;
  done: boolean;
  /** Counted from 0. */
  line: number;
}

const BOX = /^\[([ xX])\]\s+(\S[\s\S]*)$/;

/** The boxes under "Progress Checklist". Older plans have no such section, and there every box counts. */
export function readChecklist(raw: string): ChecklistItem[] {
  const markdown = new Markdown(cleanText(raw));
  const nodes = markdown.section('Progress Checklist')?.nodes ?? markdown.nodes;
  return listItems(nodes).flatMap(({ children: [first] }) => {
    const [, mark, text] = (first?.type === 'paragraph' && BOX.exec(markdown.sourceOf(first))) || [];
    return text ? { text: oneLine(text), done: mark !== ' ', line: (first?.position?.start.line ?? 1) - 1 } : [];
  });
}

/** Ticks exactly the items named in `done`, and changes no other byte. */
export function withTicks(raw: string, done: readonly string[]): string {
  const wanted = new Set(done.map(itemKey));
  const lines = raw.split(/(?<=\n|\r(?!\n))/);
  for (const { text, done: ticked, line } of readChecklist(raw)) {
    if (ticked !== wanted.has(itemKey(text)))
      lines[line] = lines[line]?.replace(/\[[ xX]\]/, ticked ? '[ ]' : '[x]') ?? '';
  }
  return lines.join('');
}

export function tickedItems(raw: string): string[] {
  return readChecklist(raw).flatMap(({ text, done }) => (done ? text : []));
}

/** A model that quotes an item may keep its box, or drop its emphasis and full stop. */
function itemKey(text: string): string {
  const bare = text.replace(/^\s*(?:[-*+]\s+)?\[[ xX]\]/, '').replace(/[*`]/g, '');
  return oneLine(bare).replace(/\.$/, '').toLowerCase();
}
