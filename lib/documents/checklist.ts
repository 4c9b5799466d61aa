import { cleanText } from '../base/files.ts';
import { oneLine } from '../base/text.ts';
import { checkboxOf, withBoxes } from './checkbox.ts';
import { listItems, Markdown } from './markdown.ts';

export interface ChecklistItem {
  text: string;
  done: boolean;
  /** The item's line number, counted from 0. */
  line: number;
}

/** The boxes under "Progress Checklist". Older plans have no such section, and there every box counts. */
export function readChecklist(raw: string): ChecklistItem[] {
  const markdown = new Markdown(cleanText(raw));
  const nodes = markdown.section('Progress Checklist')?.nodes ?? markdown.nodes;
  return listItems(nodes)
    .flatMap((item) => checkboxOf(markdown, item) ?? [])
    .map(({ text, done, line }) => ({ text: oneLine(text), done, line }));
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
  const tickedFirst = readChecklist(raw).sort((a, b) => Number(b.done) - Number(a.done));
  return withBoxes(
    raw,
    tickedFirst.flatMap(({ text, done, line }) => (done === take(itemKey(text)) ? [] : { line, done: !done })),
  );
}

export function tickedItems(raw: string): string[] {
  return readChecklist(raw).flatMap(({ text, done }) => (done ? text : []));
}

/** Normalises an item for comparison, since a model that quotes it may keep its box, or drop emphasis and full stop. */
function itemKey(text: string): string {
  const bare = text.replace(/^\s*(?:[-*+]\s+)?\[[ xX]\]/, '').replace(/[*`]/g, '');
  return oneLine(bare).replace(/\.$/, '').toLowerCase();
}
