import { createInterface } from 'node:readline';
import { execaSync } from 'execa';
import { chromium } from 'playwright-core';
import type { Sandbox } from '../../support/sandbox.ts';

/** Starts `lemnos dashboard` in the sandbox, on a free port unless `flags` name one. */
export async function startDashboard(box: Sandbox, ...flags: string[]) {
  const process = box.lemnos('dashboard', '--port', '0', ...flags);
  for await (const line of createInterface({ input: process.stderr })) {
    const link = /^Dashboard: (.+)/.exec(line)?.[1];
    if (!link) continue;
    const { origin, port, searchParams } = new URL(link);
    const token = searchParams.get('token');
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    return {
      ...{ link, origin, port, token, headers },
      async call(operation: string, input: object = {}) {
        const body = JSON.stringify(input);
        const response = await fetch(`${origin}/api/${operation}`, { method: 'POST', headers, body });
        return { status: response.status, body: await response.json() };
      },
      stop() {
        process.kill();
        return process;
      },
    };
  }
  throw new Error(`The dashboard did not start: ${(await process).stderr}`);
}

export function launchChromium() {
  return chromium.launch({
    executablePath: execaSync('sh', ['-c', 'command -v chromium']).stdout,
    // No name resolves, so neither the page nor the browser can reach anything but the dashboard.
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}
