// A marked section is the part of a Markdown text that Lemnos rewrites. Two HTML comments, each on a line of its own,
// enclose it, and everything outside them belongs to people.
import { withLineEndingsOf } from './files.ts';

export interface Markers {
  /** The words that the opening comment begins with. */
  start: string;
  /** The words that the closing comment begins with. */
  end: string;
  /** Follows `start` when the section is written, and is ignored when it is looked for. */
  note?: string;
}

/** Replaces the section with `body`, which ends in a newline, or appends a section when the text has none. */
export function withSection(text: string, markers: Markers, body: string): string {
  const { start, end, note } = markers;
  const { before, section, after } = split(text, markers);
  // A marker inside the body would end the section early at the next rewrite.
  const escaped = body.replace(markerLines(markers), (line) => `\\${line}`);
  const gap = before && !section ? '\n' : '';
  const written = `${gap}<!-- ${note ? `${start} ${note}` : start} -->\n${escaped}<!-- ${end} -->\n`;
  return before + withLineEndingsOf(text, written) + after;
}

/** Removes the section, and the line break that `withSection` put before it. */
export function withoutSection(text: string, markers: Markers): string {
  const { before, section, after } = split(text, markers);
  return section ? before.replace(after ? /(?<=\n)\r?\n$/ : /\r?\n$/, '') + after : text;
}

/** Whether a marker stands outside the section, as when a person has deleted or copied one. */
export function hasStrayMarker(text: string, markers: Markers): boolean {
  const { before, after } = split(text, markers);
  return markerLines(markers).test(before + after);
}

/**
 * The section is the first start marker whose next marker is an end. A stray marker thus never claims a person's text.
 */
function split(text: string, markers: Markers) {
  const lines = [...text.matchAll(markerLines(markers))];
  const at = lines.findIndex((line, index) => line[1] === markers.start && lines[index + 1]?.[1] === markers.end);
  const [opening, closing] = [lines[at], lines[at + 1]];
  if (!opening || !closing) return { before: text, section: '', after: '' };
  const stop = closing.index + closing[0].length;
  return { before: text.slice(0, opening.index), section: text.slice(opening.index, stop), after: text.slice(stop) };
}

function markerLines({ start, end }: Markers): RegExp {
  return new RegExp(`^<!-- (${start}|${end})\\b.*-->\\r?$\\n?`, 'gm');
}
