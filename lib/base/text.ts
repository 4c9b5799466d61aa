/** A count with its noun: `1 task`, `2 tasks`. */
export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Formats dollars with two decimals, or four for amounts that would otherwise read as nothing. */
export function dollars(amount: number): string {
  return `$${amount.toFixed(amount > 0 && amount < 0.01 ? 4 : 2)}`;
}

/** `a, b, c, d, e and 2 more`. */
export function listed(items: string[], most = 5): string {
  return items.slice(0, most).join(', ') + (items.length > most ? ` and ${items.length - most} more` : '');
}

/** The parts that have any text, with a blank line between them. */
export function paragraphs(...parts: (string | false | null | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

/** The text with a full stop, unless it ends a sentence already. */
export function asSentence(text: string): string {
  return /[.!?…]$/.test(text) ? text : `${text}.`;
}

/** Undefined when `text` is not JSON. */
export function tryJson(text: string, reviver?: (key: string, value: unknown) => unknown): unknown {
  try {
    return JSON.parse(text, reviver);
  } catch {
    return undefined;
  }
}

export function oneLine(text: string): string {
  return text.replace(/\s+/g, ' ').trim();
}

/** The last words of a program's output, on one line. */
export function outputTail(output: string): string {
  return oneLine(output.slice(-400));
}

export function truncate(text: string, maxChars: number): string {
  const characters = [...text];
  return characters.length <= maxChars ? text : `${characters.slice(0, maxChars - 1).join('')}…`;
}

/** Removes control characters, because text from files and models must not steer the terminal that shows it. */
export function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n\t]/gu, '');
}

export function progressBar(done: number, total: number): string {
  const filled = total ? Math.floor((10 * done) / total) : 0;
  return '█'.repeat(filled) + '░'.repeat(10 - filled);
}

/** Formats rows as aligned columns. */
export function table(rows: string[][]): string {
  const widths: number[] = [];
  for (const row of rows) {
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, cell.length);
  }
  const line = (row: string[]) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join('  ');
  return rows.map((row) => line(row).trimEnd()).join('\n');
}

/** The local date, as 2026-01-31. */
export function today(): string {
  return new Date().toLocaleDateString('sv');
}

/** A file's or a script's name as one word of a shell command. */
export function shellWord(text: string): string {
  if (/^[\w@:./+-]+$/.test(text)) return text;
  // cmd.exe knows only double quotes, which no path can hold there.
  return process.platform === 'win32' ? `"${text}"` : `'${text.replaceAll("'", `'\\''`)}'`;
}

/** Turns the words after `lemnos` into what the user types where they are. */
export type FormatCommand = (command: string[]) => string;
