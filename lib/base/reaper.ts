// The reaper runs as a process of its own. Its parent writes `+pid` and `-pid` lines; when that pipe closes, as it
// does even after kill -9, the trees still listed are ended.
import { createInterface } from 'node:readline';
import { endTree } from './process-tree.ts';

const watched = new Set<number>();
for await (const line of createInterface({ input: process.stdin })) {
  const pid = Number(line.slice(1));
  if (line.startsWith('+')) watched.add(pid);
  else watched.delete(pid);
}
await Promise.all([...watched].map((pid) => endTree(pid)));
