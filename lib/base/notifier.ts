// The process behind `notifyInBackground`. It has no terminal, so it logs what it could not deliver.
import { appendFile, mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { userStateFolder } from './config.ts';
import { deliver, type Notification } from './notify.ts';

const notification = (await json(process.stdin)) as Notification;
for (const { to, problem } of await deliver(notification)) {
  if (!problem) continue;
  const line = `${new Date().toISOString()} notify.${to} did not get "${notification.payload.message}" ${problem}\n`;
  await mkdir(userStateFolder(), { recursive: true });
  await appendFile(join(userStateFolder(), 'notify.log'), line, { mode: 0o600 });
}
