import type { ListItem, Nodes, Paragraph, Parent } from 'mdast';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { type ComponentChildren, h } from 'preact';
import { useMemo } from 'preact/hooks';
import { href } from '../core/route.ts';

const TABLE_RULE = /^\s*\|?\s*:?-+:?\s*(?:\|\s*:?-+:?\s*)*\|?\s*$/;
const CHECKBOX = /^\[([ xX])\] /;

interface Source {
  text: string;
  /** Where relative links start from. */
  path: string;
  definitions: Map<string, string>;
}

/** Builds elements from the parsed tree. HTML in the text is shown as text, and no image is ever fetched. */
export function Markdown({ text, path = '' }: { text: string; path?: string }) {
  return useMemo(() => <div class="markdown">{children(...parse(text, path))}</div>, [text, path]);
}

function parse(text: string, path: string): [Parent, Source] {
  const tree = fromMarkdown(text);
  const definitions = tree.children.flatMap((node): [string, string][] =>
    node.type === 'definition' ? [[node.identifier, node.url]] : [],
  );
  return [tree, { text, path, definitions: new Map(definitions) }];
}

function children(parent: Parent, source: Source): ComponentChildren {
  // Lines such as "**Status:** Draft" are meant to stand under each other.
  const startsLine = (node: Nodes, before: Nodes | undefined) =>
    node.type === 'strong' && before?.type === 'text' && before.value.endsWith('\n');
  return parent.children.map((node, index) => [
    startsLine(node, parent.children[index - 1]) && <br />,
    element(node, source),
  ]);
}

function element(node: Nodes, source: Source): ComponentChildren {
  const inside = () => ('children' in node ? children(node, source) : null);
  switch (node.type) {
    case 'text':
      return node.value;
    case 'paragraph':
      return table(node, source) ?? <p>{inside()}</p>;
    case 'heading':
      return h(`h${node.depth}`, null, inside());
    case 'emphasis':
      return <em>{inside()}</em>;
    case 'strong':
      return <strong>{inside()}</strong>;
    case 'blockquote':
      return <blockquote>{inside()}</blockquote>;
    case 'list':
      return node.ordered ? <ol start={node.start ?? 1}>{inside()}</ol> : <ul>{inside()}</ul>;
    case 'listItem':
      return listItem(node, source);
    case 'inlineCode':
      return <code>{node.value}</code>;
    case 'code':
      return <pre>{node.value}</pre>;
    case 'html':
      return <span class="as-written">{node.value}</span>;
    case 'break':
      return <br />;
    case 'thematicBreak':
      return <hr />;
    case 'link':
      return link(node.url, inside(), source);
    case 'image':
      return link(node.url, node.alt || node.url, source);
    case 'linkReference':
      return link(source.definitions.get(node.identifier) ?? '', inside(), source);
    case 'imageReference':
      return link(source.definitions.get(node.identifier) ?? '', node.alt, source);
    default:
      return inside();
  }
}

/** Renders a link if it leads to the web or to another document, and plain text otherwise. */
function link(url: string, text: ComponentChildren, { path }: Source): ComponentChildren {
  if (/^(?:https?:\/\/|mailto:)/i.test(url)) {
    return (
      <a href={url} target="_blank" rel="noreferrer">
        {text}
      </a>
    );
  }
  const file = /^([^:#?]+\.md)(?:#.*)?$/i.exec(url)?.[1]?.replaceAll('%20', ' ');
  if (!file) return text;
  const folders = /^\.\w/.test(file) ? [] : path.split('/').slice(0, -1);
  for (const part of file.split('/')) {
    if (part === '..') folders.pop();
    else if (part !== '.') folders.push(part);
  }
  return <a href={href('documents', { path: folders.join('/') })}>{text}</a>;
}

// CommonMark has neither checklists nor tables, and plans are full of both.

function listItem(item: ListItem, source: Source): ComponentChildren {
  const [first] = item.children;
  const lead = first?.type === 'paragraph' ? first.children[0] : undefined;
  const mark = lead?.type === 'text' && CHECKBOX.exec(lead.value)?.[1];
  if (!mark) return <li>{children(item, source)}</li>;
  lead.value = lead.value.replace(CHECKBOX, '');
  return (
    <li class="checkable">
      <input type="checkbox" checked={mark !== ' '} disabled />
      {children(item, source)}
    </li>
  );
}

function table({ position }: Paragraph, source: Source): ComponentChildren | undefined {
  const [head = '', rule = '', ...rows] = source.text.slice(position?.start.offset, position?.end.offset).split('\n');
  if (!rule.includes('|') || !TABLE_RULE.test(rule.trim())) return undefined;
  const cells = (line: string, tag: string) =>
    line
      .trim()
      .replace(/^\||(?<!\\)\|$/g, '')
      .split(/(?<!\\)\|/)
      .map((cell) => h(tag, null, inline(cell.trim().replaceAll('\\|', '|'), source.path)));
  return (
    <table>
      <thead>
        <tr>{cells(head, 'th')}</tr>
      </thead>
      <tbody>{rows.map((row) => h('tr', null, cells(row, 'td')))}</tbody>
    </table>
  );
}

function inline(text: string, path: string): ComponentChildren {
  const [tree, source] = parse(text, path);
  const [first] = tree.children;
  return first?.type === 'paragraph' ? children(first, source) : text;
}
