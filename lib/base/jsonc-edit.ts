// Edits JSON with comments. The parser's own edits drop the comments round a removed key, and move a trailing comment
// to a new one. This file also runs in the dashboard's page.
import { applyEdits, findNodeAtLocation, modify, type Node, parseTree } from 'jsonc-parser';

type Path = (string | number)[];

const COMMENTS = /\/\/.*|\/\*[\s\S]*?\*\//g;

/** Sets one key, or removes it for `undefined`, and leaves comments and layout as they are. */
export function withJsoncValue(raw: string, key: Path, value: unknown): string {
  const [, bom = '', text = ''] = /^(\uFEFF?)(.*)$/s.exec(raw || '{}\n') ?? [];
  return bom + edit(text, key, value);
}

function edit(text: string, key: Path, value: unknown): string {
  const root = parseTree(text, [], { allowTrailingComma: true });
  const nodeAt = (path: Path) => root && findNodeAtLocation(root, path);
  const [node, parent, name] = [nodeAt(key), nodeAt(key.slice(0, -1)), String(key.at(-1))];
  if (value === undefined) return node?.parent ? remove(text, node.parent) : text;
  if (root && !parent) return edit(text, key.slice(0, -1), { [name]: value });
  const last = !node && parent?.type === 'object' && parent.children?.at(-1);
  if (last) return append(text, last, name, value);
  return applyEdits(text, modify(text, key, value, { formattingOptions: { insertSpaces: true, tabSize: 2 } }));
}

/** Adds a key below the object's last one, and below any comment after that. */
function append(text: string, last: Node, name: string, value: unknown): string {
  const [end, brace] = [endOf(last), endOf(last.parent as Node) - 1];
  const gap = text.slice(end, brace);
  const comma = commaAfter(text, last) < 0 ? ',' : '';
  const [lineBreak] = /\r?\n[ \t]*$/.exec(text.slice(0, last.offset)) ?? (gap.includes('\n') ? ['\n  '] : []);
  const json = lineBreak ? JSON.stringify(value, null, 2).replaceAll('\n', lineBreak) : JSON.stringify(value);
  const added = `${lineBreak ?? ' '}${JSON.stringify(name)}: ${json}`;
  return text.slice(0, end) + comma + gap.trimEnd() + added + text.slice(end + gap.trimEnd().length);
}

function remove(text: string, property: Node): string {
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const own = commaAfter(text, property);
  const comma = own < 0 && previous ? commaAfter(text, previous) : own;
  const withoutComma = (from: number, to?: number) =>
    comma >= from && comma < (to ?? text.length)
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const [before, after] = [withoutComma(0, property.offset), withoutComma(endOf(property))];
  // A line that held nothing else goes too.
  return /^[ \t]*\r?\n/.test(after) ? before.replace(/(?:\r?\n)?[ \t]*$/, '') + after : before + after.trimStart();
}

/** The offset of the comma that follows a node, or -1. */
function commaAfter(text: string, node: Node): number {
  const rest = text.slice(endOf(node)).replace(COMMENTS, (comment) => ' '.repeat(comment.length));
  const next = rest.search(/\S/);
  return rest[next] === ',' ? endOf(node) + next : -1;
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}
