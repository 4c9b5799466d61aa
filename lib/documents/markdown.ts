import type { Heading, ListItem, Nodes, RootContent } from 'mdast';
import { toString as plainText } from 'mdast-util-to-string';
import { oneLine } from '../base/text.ts';
import { parseMarkdown } from './parse.ts';

export interface Section {
  heading: string;
  depth: number;
  /** The source between this heading and the next of the same or a higher rank. */
  text: string;
  nodes: RootContent[];
}

/** A parsed document. It takes a real parser, because a `#` or a checkbox inside a code fence is not one. */
export class Markdown {
  readonly text: string;
  readonly nodes: readonly RootContent[];
  readonly sections: Section[];

  constructor(text: string) {
    this.text = text;
    this.nodes = parseMarkdown(text);
    this.sections = this.nodes.flatMap((node, index) => (node.type === 'heading' ? this.#sectionAt(node, index) : []));
  }

  get title(): string | undefined {
    return this.sections.find(({ depth }) => depth === 1)?.heading;
  }

  /** The first section whose heading starts with `name`, whatever its case, numbering or decoration. */
  section(name: string): Section | undefined {
    const matches = this.sections.filter(({ heading }) => comparable(heading).startsWith(comparable(name)));
    return (
      matches.find(({ depth }) => depth === 2) ?? matches.find((section) => section !== this.sections[0]) ?? matches[0]
    );
  }

  /** The value of a `**Name:** value` or `**Name**: value` line. */
  field(name: string): string | undefined {
    const pattern = new RegExp(`^(?:[-*] +)?\\*\\*${name}(?:[:：]\\*\\*|\\*\\*[:：]) *(.*)$`, 'im');
    return pattern.exec(this.#prose())?.[1]?.trim();
  }

  /** The lines under a `**Label:**` line, up to the next label or heading. */
  labelled(name: string): string {
    const pattern = new RegExp(`^\\*\\*${name}:?\\*\\*:?([^]*?)(?=^\\*\\*|^#|(?![^]))`, 'im');
    return pattern.exec(this.#prose())?.[1]?.trim() ?? '';
  }

  /** The outermost list items of a section, or its paragraphs when it has no list. */
  items(section: Section | undefined): string[] {
    const nodes = section?.nodes ?? [];
    const listed = nodes.flatMap((node) => (node.type === 'list' ? node.children : []));
    const texts = listed.length
      ? listed.map((item) => item.children.map((child) => this.sourceOf(child)).join(' '))
      : nodes.filter(({ type }) => type === 'paragraph').map((node) => this.sourceOf(node));
    return texts.map((text) => oneLine(text).replace(/^\[[ xX]\] /, '')).filter(Boolean);
  }

  sourceOf({ position }: Nodes): string {
    return this.text.slice(position?.start.offset, position?.end.offset);
  }

  #prose(): string {
    return this.nodes.flatMap((node) => (node.type === 'code' ? [] : this.sourceOf(node))).join('\n');
  }

  #sectionAt(heading: Heading, index: number): Section {
    const closes = (node?: RootContent) => !node || (node.type === 'heading' && node.depth <= heading.depth);
    let end = index + 1;
    while (!closes(this.nodes[end])) end++;
    return {
      heading: oneLine(plainText(heading)),
      depth: heading.depth,
      text: this.text.slice(heading.position?.end.offset, this.nodes[end]?.position?.start.offset).trim(),
      nodes: this.nodes.slice(index + 1, end),
    };
  }
}

/** Every list item under the nodes, nested ones too, in reading order. */
export function listItems(nodes: readonly Nodes[]): ListItem[] {
  return nodes.flatMap((node) => [
    ...(node.type === 'listItem' ? [node] : []),
    ...('children' in node ? listItems(node.children) : []),
  ]);
}

/** `text` as a code block that nothing inside it can close. */
export function fenced(text: string, language = ''): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}${language}\n${text.replace(/\n$/, '')}\n${fence}`;
}

/** `text` made safe inside a section: it starts no section of its own, and does not swallow the next. */
export function asProse(text: string): string {
  const { nodes } = new Markdown(`${text.trim()}\n\n# next`);
  if (nodes.at(-1)?.type !== 'heading') return fenced(text.trim());
  const headings = nodes.slice(0, -1).filter(({ type }) => type === 'heading');
  if (headings.length === 0) return text.trim();
  const lines = text.trim().split(/\r\n?|\n/);
  // A heading's marks are on its last line, whether they are `#` or an underline.
  for (const last of headings.map(({ position }) => (position?.end.line ?? 0) - 1))
    lines[last] = `\\${lines[last]?.trimStart()}`;
  // An escaped heading is a paragraph, which a line of dashes under it makes a heading again.
  return asProse(lines.join('\n'));
}

function comparable(heading: string): string {
  return heading.toLowerCase().replace(/^\P{L}+/u, '');
}
