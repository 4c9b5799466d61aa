/** Fewer characters than this may be the same by chance. */
const MIN_REPEAT = 20;
const MAX_REPEAT = 2000;

/** One reply from its parts, where a model was cut off and its program asked it to go on. */
export function joinParts(parts: string[]): string {
  return parts.reduce(join, '');
}

function join(start: string, rest: string): string {
  if (beginsAgain(start, rest)) return rest;
  for (let length = Math.min(start.length, rest.length, MAX_REPEAT); length >= MIN_REPEAT; length--)
    if (start.endsWith(rest.slice(0, length))) return start + rest.slice(length);
  // Providers drop the line break with which a part would begin.
  const beginsBlock = /^(?:#{1,6} |```|- )/.test(rest) && /[^\n#]$/.test(start);
  return start + (beginsBlock ? '\n' : '') + rest;
}

function beginsAgain(start: string, rest: string): boolean {
  const title = /^# .+\n/m.exec(start)?.[0];
  if (title && rest.includes(title)) return true;
  return start.length >= MIN_REPEAT && rest.startsWith(start.slice(0, 2 * MIN_REPEAT));
}
