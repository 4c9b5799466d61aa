import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { execaSync } from 'execa';
import { chromium } from 'playwright-core';
import type { Sandbox } from '../../support/sandbox.ts';

/** Starts `lemnos dashboard` in the sandbox, on a free port unless `flags` name one. */
export async function startDashboard(box: Sandbox, ...flags: string[]) {
  const server = box.lemnos('dashboard', '--port', '0', ...flags);
  const [line] = await Promise.race([
    once(createInterface({ input: server.stdout }), 'line'),
    server.then(({ stderr }) => [`The dashboard did not start: ${stderr}`]),
  ]);
  const link = /^Dashboard: (.+)/.exec(line)?.[1];
  if (!link) throw new Error(line);
  const { origin, port, searchParams } = new URL(link);
  const token = searchParams.get('token');
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  return {
    link,
    origin,
    port,
    token,
    headers,
    async call(operation: string, input: object = {}) {
      const body = JSON.stringify(input);
      const response = await fetch(`${origin}/api/${operation}`, { method: 'POST', headers, body });
      return { status: response.status, body: await response.json() };
    },
    stop() {
      server.kill();
      return server;
    },
  };
}

export function launchChromium() {
  return chromium.launch({
    executablePath: execaSync('sh', ['-c', 'command -v chromium']).stdout,
    // No name resolves, so neither the page nor the browser can reach anything but the dashboard.
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
}
