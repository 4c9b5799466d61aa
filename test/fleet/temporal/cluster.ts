import { once } from 'node:events';
import { rmSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Client, Connection } from '@temporalio/client';
import { execa } from 'execa';
import { freePort } from '../../../lib/base/free-port.ts';
import { Sandbox } from '../../support/sandbox.ts';

const HOST = '127.0.0.1';

/** A real Temporal server on loopback, which keeps everything in memory. */
export async function startTemporal(...more: string[]) {
  const [port, metricsPort] = await Promise.all([freePort(), freePort()]);
  const address = `${HOST}:${port}`;
  const flags = [
    '--ip',
    HOST,
    '--port',
    `${port}`,
    '--metrics-port',
    `${metricsPort}`,
    '--headless',
    '--log-level',
    'error',
  ];
  const server = execa('temporal', ['server', 'start-dev', ...flags, ...more], {
    env: { PATH: process.env.PATH },
    extendEnv: false,
    reject: false,
  });
  const connection = Connection.lazy({ address });
  const isUp = () => connection.workflowService.describeNamespace({ namespace: 'default' }).catch(() => false);
  while (!(await isUp())) {
    if (server.exitCode !== null) throw new Error((await server).stderr);
    await sleep(100);
  }
  return {
    address,
    client: new Client({ connection }),
    /** How many requests of one kind the server has had. */
    async requests(operation: string) {
      const lines = (await (await fetch(`http://${HOST}:${metricsPort}/metrics`)).text()).split('\n');
      const parts = ['service_requests{', `operation="${operation}"`, 'service_name="frontend"'];
      const counters = lines.filter((line) => parts.every((part) => line.includes(part)));
      if (counters.length === 0) throw new Error(`The server has no count of ${operation}.`);
      return counters.reduce((sum, line) => sum + Number(line.split(' ').at(-1)), 0);
    },
    async stop() {
      await connection.close();
      server.kill('SIGKILL');
      await server;
    },
  };
}

/** Gives `box` a bare remote called `hub`, and a task queue of its own. Its workers share only these with it. */
export function formCluster(box: Sandbox, address: string, settings: object = {}) {
  const hub = join(box.base, 'hub.git');
  const queue = box.base.slice(-6);
  const { engine, fleet } = JSON.parse(box.read('.lemnos/config.json'));
  box.configure({ fleet: { ...fleet, temporal: { remote: 'hub', queue, ...settings } } });
  box.git('clone', '--quiet', '--bare', '.', hub);
  box.git('remote', 'add', 'hub', hub);
  const started: { clone: Sandbox; process: ReturnType<Sandbox['lemnos']> }[] = [];

  /** Resolves once the worker takes jobs. `prepare` sets its clone up. */
  async function addWorker(name: string, { slots = 1, via = address, prepare = (_: Sandbox) => {} } = {}) {
    const clone = new Sandbox();
    rmSync(clone.path('.git'), { recursive: true });
    clone.git('clone', '--quiet', '--no-local', hub, '.');
    clone.configure({ engine });
    await prepare(clone);
    const process = clone.lemnos('worker', '--temporal', via, '--queue', queue, '--name', name, '--slots', `${slots}`);
    started.push({ clone, process });
    let log = '';
    process.stderr.on('data', (chunk) => {
      log += chunk;
    });
    while (!log.includes('takes up to')) {
      if (process.exitCode !== null) throw new Error(log);
      await sleep(50);
    }
    return { name, clone, process, log: () => log };
  }

  async function stop() {
    for (const { process } of started) process.kill();
    await Promise.all(started.map(({ process }) => process));
    for (const { clone } of started) clone.remove();
  }

  return {
    addWorker,
    queue,
    stop,
    run: ['fleet', 'run', '--temporal', address],
    hub: (...args: string[]) => box.git('-C', hub, ...args),
  };
}

/** A proxy to `address` that can be cut and restored. `serve` makes its listener, which is plain TCP by default. */
export async function startProxy(address: string, serve = createServer) {
  const sockets = new Set<Socket>();
  let isCut = false;
  const server = serve((near: Socket) => {
    if (isCut) return near.destroy();
    const far = connect(Number(address.split(':')[1]), HOST);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('error', () => {}).on('close', () => to.destroy());
      from.pipe(to);
    }
  }).listen(0, HOST);
  await once(server, 'listening');
  const cut = () => {
    isCut = true;
    for (const socket of sockets) socket.destroy();
  };
  return {
    address: `${HOST}:${(server.address() as AddressInfo).port}`,
    cut,
    restore() {
      isCut = false;
    },
    close() {
      cut();
      server.close();
    },
  };
}
