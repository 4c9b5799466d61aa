import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { startStopwatch } from './clock.ts';

const GRACE_MS = 2000;
const POLL_MS = 20;

/** As kill(2) takes it: a process id, or the negated id of a process group. */
type Target = number;

/** Ends a process and all that it started: politely first, then by force. */
export async function endTree(pid: number, stopSignal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
  if (process.platform === 'win32') {
    if (send(pid, 0)) spawnSync('taskkill', ['/pid', String(pid), '/t', '/f'], { windowsHide: true });
    return;
  }
  if (!send(-pid, 0) && !send(pid, 0)) return;
  const targets = targetsUnder(pid);
  const anyAlive = () => liveProcesses().some(({ pid, group }) => targets.has(pid) || targets.has(-group));
  for (const target of targets) send(target, stopSignal);
  const elapsed = startStopwatch();
  while (elapsed() < GRACE_MS && anyAlive()) await sleep(POLL_MS);
  for (const target of targets) send(target, 'SIGKILL');
}

/** Agents give each shell command a group of its own, which a signal to theirs would miss. */
function targetsUnder(root: number): Set<Target> {
  const processes = liveProcesses();
  const family = new Set(processes.filter(({ pid, group }) => pid === root || group === root));
  for (const member of family) {
    for (const child of processes) if (child.parent === member.pid) family.add(child);
  }
  // A program in the foreground shares its group with Lemnos, and with whatever started Lemnos.
  const shared = processes.find(({ pid, group }) => pid === root && group !== root)?.group;
  return new Set([-root, ...[...family].map(({ pid, group }) => (group === shared ? pid : -group))]);
}

function liveProcesses(): { pid: number; parent: number; group: number }[] {
  const rows = [...processTable().matchAll(/^\s*(\d+)\s+[^Z\s]\S*\s+(\d+)\s+(\d+)/gm)];
  return rows.map(([, pid, parent, group]) => ({ pid: Number(pid), parent: Number(parent), group: Number(group) }));
}

/** A line for each process, which begins with its id, state, parent and group. Slim Linux images have no `ps`. */
function processTable(): string {
  if (process.platform !== 'linux')
    return spawnSync('ps', ['-A', '-o', 'pid=,stat=,ppid=,pgid='], { encoding: 'utf8' }).stdout ?? '';
  // The program's name, in brackets, may hold any character.
  return procFiles('stat')
    .map(({ text }) => text.replace(/\(.*\)/s, ''))
    .join('\n');
}

/** The processes that were started with `text` in their environment. Only Linux tells. */
export function processesMarked(text: string): number[] {
  if (process.platform !== 'linux') return [];
  return procFiles('environ').flatMap((file) => (file.text.includes(text) ? file.pid : []));
}

function procFiles(name: string): { pid: number; text: string }[] {
  const pids = readdirSync('/proc').filter((entry) => /^\d+$/.test(entry));
  return pids.flatMap((pid) => {
    try {
      return { pid: Number(pid), text: readFileSync(`/proc/${pid}/${name}`, 'latin1') };
    } catch {
      // It has ended since the listing, or is another user's.
      return [];
    }
  });
}

function send(target: Target, signal: NodeJS.Signals | 0): boolean {
  try {
    return process.kill(target, signal);
  } catch {
    return false;
  }
}
