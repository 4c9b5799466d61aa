import { spawn } from 'node:child_process';
import { timeoutSignal } from './clock.ts';
import type { Config } from './config-schema.ts';
import { messageOf } from './errors.ts';
import { builtFile } from './package.ts';
import { runProgram } from './processes.ts';
import { oneLine, truncate } from './text.ts';

const TIMEOUT_SECONDS = 10;

export type Notification = Config['notify'] & {
  /** The folder that the command runs in. */
  cwd: string;
  payload: { event: string; message: string };
};

export interface Delivery {
  to: keyof Config['notify'];
  /** Why the notification did not arrive. */
  problem?: string;
}

/** Hands a notification to a process of its own, so that a slow receiver delays neither the run nor its exit. */
export function notifyInBackground(notification: Notification): void {
  if (!notification.command && !notification.url) return;
  try {
    const child = spawn(process.execPath, [builtFile('notifier.js')], {
      detached: true,
      stdio: ['pipe', 'ignore', 'ignore'],
      windowsHide: true,
    });
    child.on('error', () => {}).unref();
    child.stdin.on('error', () => {}).end(JSON.stringify(notification));
  } catch {
    // The machine cannot start another process. The run matters more than word of it.
  }
}

/** Sends a notification to each target once, and says how that went. */
export function deliver({ command, url, cwd, payload }: Notification): Promise<Delivery[]> {
  const attempt = (to: Delivery['to'], sending: Promise<void>) =>
    sending.then(
      () => ({ to }),
      (error) => ({ to, problem: truncate(oneLine(messageOf(error.cause ?? error)), 300) }),
    );
  return Promise.all([
    ...(command ? [attempt('command', runCommand(command, cwd, payload))] : []),
    ...(url ? [attempt('url', post(url, payload))] : []),
  ]);
}

async function runCommand(command: string, cwd: string, payload: Notification['payload']): Promise<void> {
  const { exitCode, startError, timedOut, output } = await runProgram([command], {
    cwd,
    shell: true,
    input: `${JSON.stringify(payload)}\n`,
    env: { LEMNOS_EVENT: payload.event, LEMNOS_MESSAGE: payload.message },
    timeoutMs: TIMEOUT_SECONDS * 1000,
  });
  if (timedOut) throw new Error(`It was ended after ${TIMEOUT_SECONDS} s.`);
  if (exitCode !== 0) throw new Error(`It ended with ${startError ?? exitCode ?? 'a signal'}. ${output}`);
}

async function post(url: string, payload: Notification['payload']): Promise<void> {
  const response = await fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify(payload),
    // A redirect would lead to an address that the user did not name.
    redirect: 'manual',
    signal: timeoutSignal(TIMEOUT_SECONDS * 1000),
  });
  await response.body?.cancel();
  if (!response.ok) throw new Error(`The receiver answered ${response.status}.`);
}
