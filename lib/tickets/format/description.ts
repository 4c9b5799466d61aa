// The format cannot hold three things in a description: a `## ` line, which would end it, a carriage return, and blank
// lines at its edges. Each is spelled so that Markdown shows the same text, and reading undoes exactly that.

const EDGE = '<!---->';

export function encodeDescription(description: string): string[] {
  if (description === '') return [];
  const lines = description
    .replace(/&(?=(?:amp;)*#13;)/g, '&amp;')
    .replaceAll('\r', '&#13;')
    .split('\n')
    .map((line) => line.replace(/^(?=\\*##[ \u00a0])/, '\\'));
  const first = lines[0] ?? '';
  if (isBlank(first) || first.startsWith(EDGE)) lines[0] = EDGE + first;
  const last = lines.at(-1) ?? '';
  if (isBlank(last) || last.endsWith(EDGE)) lines[lines.length - 1] = last + EDGE;
  return lines;
}

export function decodeDescription(lines: string[]): string {
  let text = lines.map((line) => (line[0] === '\\' ? line.replace(/^\\(?=\\*##[ \u00a0])/, '') : line)).join('\n');
  if (text.endsWith(EDGE)) text = text.slice(0, -EDGE.length);
  if (text.startsWith(EDGE)) text = text.slice(EDGE.length);
  return text.includes('#13;') ? text.replaceAll('&#13;', '\r').replace(/&amp;(?=(?:amp;)*#13;)/g, '&') : text;
}

export function isBlank(line: string | undefined): boolean {
  return line?.trim() === '';
}
