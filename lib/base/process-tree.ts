import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';

const GRACE_MS = 2000;
const POLL_MS = 20;

/** Ends a process that leads its own group, and all that it started: politely first, then by force. */
export async function endTree(pid: number): Promise<void> {
  if (process.platform === 'win32') {
    spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    return;
  }
  if (!signalGroup(pid, 0)) return;
  const groups = groupsUnder(pid);
  for (const group of groups) signalGroup(group, 'SIGTERM');
  const deadline = Date.now() + GRACE_MS;
  while (Date.now() < deadline && liveProcesses().some(({ group }) => groups.has(group))) await sleep(POLL_MS);
  for (const group of groups) signalGroup(group, 'SIGKILL');
}

/** Agents give each shell command a group of its own, which a signal to theirs would miss. */
function groupsUnder(leader: number): Set<number> {
  const processes = liveProcesses();
  const family = new Set(processes.filter(({ group }) => group === leader));
  for (const member of family) {
    for (const child of processes) if (child.parent === member.pid) family.add(child);
  }
  return new Set([leader, ...[...family].map(({ group }) => group)]);
}

function liveProcesses(): { pid: number; parent: number; group: number }[] {
  const { stdout } = spawnSync('ps', ['-A', '-o', 'pid=,ppid=,pgid=,stat='], { encoding: 'utf8' });
  const rows = [...(stdout ?? '').matchAll(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]/gm)];
  return rows.map(([, pid, parent, group]) => ({ pid: Number(pid), parent: Number(parent), group: Number(group) }));
}

function signalGroup(group: number, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(-group, signal);
  } catch {
    return false;
  }
}
