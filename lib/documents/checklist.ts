import { cleanText } from '../base/files.ts';
import { oneLine } from '../base/text.ts';
import { listItems, Markdown } from './markdown.ts';

export interface ChecklistItem {
  text: string;
  done: boolean;
  /** The item's line number, counted from 0. */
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

/**
 * Ticks exactly the items named in any of `lists`, and changes no other byte. Where several items have one text, as many
 * are ticked as one list names.
 */
export function withTicks(raw: string, ...lists: (readonly string[])[]): string {
  const unused = lists.map((list) => list.map(itemKey));
  const take = (key: string) => {
    const naming = unused.filter((keys) => keys.includes(key));
    for (const keys of naming) keys.splice(keys.indexOf(key), 1);
    return naming.length > 0;
  };
  const lines = raw.split(/(?<=\n|\r(?!\n))/);
  for (const { text, done, line } of readChecklist(raw).sort((a, b) => Number(b.done) - Number(a.done))) {
    if (done !== take(itemKey(text))) lines[line] = lines[line]?.replace(/\[[ xX]\]/, done ? '[ ]' : '[x]') ?? '';
  }
  return lines.join('');
}

export function tickedItems(raw: string): string[] {
  return readChecklist(raw).flatMap(({ text, done }) => (done ? text : []));
}

/** Normalises an item for comparison, since a model that quotes it may keep its box, or drop emphasis and full stop. */
function itemKey(text: string): string {
  const bare = text.replace(/^\s*(?:[-*+]\s+)?\[[ xX]\]/, '').replace(/[*`]/g, '');
  return oneLine(bare).replace(/\.$/, '').toLowerCase();
}
