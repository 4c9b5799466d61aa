// The reaper runs as a process of its own. Its parent writes `?mark` before it starts a program, then `+pid`, and `-pid`
// once that has ended. When the pipe closes, as it does even after kill -9, the trees still listed are ended.
import { createInterface } from 'node:readline';
import { endTree, processesMarked } from './process-tree.ts';

const watched = new Set<number>();
let starting: string | undefined;
for await (const line of createInterface({ input: process.stdin })) {
  const [sign, value] = [line[0], line.slice(1)];
  starting = sign === '?' ? value : undefined;
  if (sign === '+') watched.add(Number(value));
  if (sign === '-') watched.delete(Number(value));
}
await Promise.all([...watched, ...(starting ? processesMarked(starting) : [])].map((pid) => endTree(pid)));
