import { once } from 'node:events';
import { createSecureServer } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { createServer } from 'node:tls';
import { execaSync } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openDashboard, shows } from '../../hosts/dashboard/fixture.ts';
import { filesOn } from '../../support/fleet.ts';
import { startModel } from '../../support/model.ts';
import { installOfflineOpencode } from '../../support/opencode-environment.ts';
import { lacks } from '../../support/programs.ts';
import type { Sandbox } from '../../support/sandbox.ts';
import { fleetProject } from '../fixture.ts';
import { startProxy } from './cluster.ts';
import { useTemporal } from './fixture.ts';

/** Writes an authority to `box`, and a certificate from it that serves both ends. */
function certify(box: Sandbox) {
  const openssl = (flags: string) =>
    execaSync('openssl', `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 ${flags}`.split(' '), {
      cwd: box.root,
    });
  openssl('-subj /CN=authority -keyout ca.key -out ca.pem');
  openssl(
    '-subj /CN=temporal.test -addext subjectAltName=DNS:temporal.test -addext basicConstraints=CA:FALSE -CA ca.pem -CAkey ca.key -keyout own.key -out own.pem',
  );
  return {
    server: { ca: box.read('ca.pem'), cert: box.read('own.pem'), key: box.read('own.key') },
    tls: { ca: box.path('ca.pem'), serverName: 'temporal.test' },
    client: { cert: box.path('own.pem'), key: box.path('own.key') },
  };
}

describe.skipIf(lacks('temporal', 'openssl', 'chromium'))('access', () => {
  const clusterOf = useTemporal();

  test("a permission request from a worker's opencode is answered at the coordinator, over mutual TLS", async () => {
    const { box } = await fleetProject([{}]);
    const model = await startModel({ implement: { run: 'echo 1 > login.js' } });
    onTestFinished(() => model.stop());
    const cluster = clusterOf(box, { heartbeatSeconds: 30 });
    const { server, tls, client } = certify(box);
    const secured = { ...server, requestCert: true, ALPNProtocols: ['h2'] };
    const proxy = await startProxy(cluster.address, (onSocket) => createServer(secured, onSocket));
    onTestFinished(proxy.close);
    const prepare = (clone: Sandbox) => {
      installOfflineOpencode(clone.env, model.url, {
        permissions: [{ action: 'shell', resource: '*', effect: 'ask' }],
      });
      clone.configure({ engine: { type: 'opencode' }, fleet: { temporal: { tls: { ...tls, client } } } });
    };
    await cluster.addWorker('a', { via: proxy.address, prepare });
    const fleet = cluster.start();

    await expect
      .poll(() => box.json('fleet', 'permissions'))
      .toMatchObject([{ ticket_id: 'T-001', worker: 'a', title: 'shell echo 1 > login.js' }]);
    const { button, region } = await openDashboard(box, 'fleet');
    await shows(region('Jobs'), /T-001\s+Part 1\s+on a/);
    await shows(region('Permission requests'), /asks for shell\s+on a/);
    await button('Allow once').click();
    expect([(await fleet).exitCode, filesOn(box)]).toEqual([0, ['login.js']]);
  });

  test('the API key is sent over TLS, and a refusal says what to check', async () => {
    const { box } = await fleetProject([{}]);
    const { server, tls } = certify(box);
    const seen = new Set();
    const gate = createSecureServer(server).listen(0, '127.0.0.1');
    gate.on('stream', (stream, { authorization }) => {
      seen.add(authorization);
      const unauthenticated = { 'content-type': 'application/grpc', 'grpc-status': 16, 'grpc-message': 'Unknown key' };
      stream.on('error', () => {}).respond(unauthenticated, { endStream: true });
    });
    onTestFinished(() => void gate.close());
    await once(gate, 'listening');
    clusterOf(box, { tls });
    box.env.TEMPORAL_API_KEY = 'key-1234';

    const address = `127.0.0.1:${(gate.address() as AddressInfo).port}`;
    const { exitCode, stderr } = await box.lemnos('fleet', 'run', '--temporal', address);
    expect([exitCode, [...seen]]).toEqual([2, ['Bearer key-1234']]);
    expect(stderr).toMatch(/Unknown key.*TEMPORAL_API_KEY/);
    expect(stderr).not.toContain('key-1234');
  });
});
