import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startStopwatch } from '../../base/clock.ts';
import { UsageError } from '../../base/errors.ts';
import { listFolder, readText, writeAtomic } from '../../base/files.ts';
import type { AskPermission, PermissionAnswer } from '../../engines/engine.ts';
import { isRunning } from '../../runs/history.ts';
import { fleetFiles } from '../repository.ts';

const POLL_MS = 200;

export interface PendingPermission {
  permission_id: string;
  session_id: string;
  ticket_id: string;
  run_id: string;
  worker?: string;
  permission: string;
  title: string;
  patterns: string[];
}

/** Puts a job's requests where any process can answer them. One that nobody answers in time is rejected. */
export function queuePermissions(
  home: string,
  job: Pick<PendingPermission, 'ticket_id' | 'run_id' | 'worker'>,
  minutes: number,
  onAsk: (title: string) => void,
): AskPermission {
  return async ({ id, sessionId, action, resources }, settled) => {
    const { request, answer } = filesOf(home, id);
    const title = `${action} ${resources.join(' ')}`;
    const pending: PendingPermission = {
      permission_id: id,
      session_id: sessionId,
      ticket_id: job.ticket_id,
      run_id: job.run_id,
      worker: job.worker,
      permission: action,
      title,
      patterns: resources,
    };
    await writeAtomic(request, JSON.stringify(pending));
    onAsk(title);
    const elapsed = startStopwatch();
    try {
      while (!readText(answer) && elapsed() < minutes * 60_000) await sleep(POLL_MS, undefined, { signal: settled });
      return (readText(answer) ?? 'reject') as PermissionAnswer;
    } finally {
      await Promise.all([request, answer].map((file) => rm(file, { force: true })));
    }
  };
}

export function pendingPermissions(home: string): PendingPermission[] {
  const { permissions } = fleetFiles(home);
  const texts = listFolder(permissions).flatMap(
    (file) => (file.endsWith('.json') && readText(join(permissions, file))) || [],
  );
  return texts
    .map((text): PendingPermission => JSON.parse(text))
    .filter(({ permission_id, run_id }) => isRunning(home, run_id) && !readText(filesOf(home, permission_id).answer));
}

export async function answerPermission(home: string, id: string, answer: PermissionAnswer): Promise<void> {
  if (!pendingPermissions(home).some(({ permission_id }) => permission_id === id)) {
    throw new UsageError('unknown-permission', `No request ${id} is waiting.`, {
      shellAdvice: '`lemnos fleet permissions` lists those that are.',
    });
  }
  await writeAtomic(filesOf(home, id).answer, answer);
}

function filesOf(home: string, id: string) {
  const stem = join(fleetFiles(home).permissions, encodeURIComponent(id));
  return { request: `${stem}.json`, answer: `${stem}.answer` };
}
