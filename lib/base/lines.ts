/** Turns chunks into whole lines. Not `readline`, which from Node 24 also splits at a U+2028 inside a line of JSON. */
export function splitLines(onLine: (line: string) => void): (chunk: string) => void {
  let unfinished = '';
  return (chunk) => {
    const lines = chunk.split('\n');
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? '';
    for (const line of lines) onLine(line);
  };
}
