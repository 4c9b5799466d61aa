import { once } from 'node:events';
import { createServer, type IncomingMessage, type RequestOptions, request, type ServerResponse } from 'node:http';
import { connect, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { addressOf, LOOPBACK, matchesHost } from './hosts.ts';

export interface HostProxy {
  /** The `host:port` of each request that was refused. */
  refused: Set<string>;
  close(): void;
}

/** The HTTP proxy that is a sandbox's only way out. It listens on a Unix socket, and lets requests through to `hosts`. */
export async function startProxy(socketPath: string, hosts: string[]): Promise<HostProxy> {
  const refused = new Set<string>();
  const sockets = new Set<Duplex>();

  function admit(address: string): URL | undefined {
    if (!URL.canParse(address)) return undefined;
    const url = new URL(address);
    const { host, port } = addressOf(url);
    if (matchesHost(hosts, host, port)) return url;
    refused.add(`${host}:${port}`);
    return undefined;
  }

  const server = createServer({ requestTimeout: 0 }, (incoming, response) => {
    const url = admit(incoming.url ?? '');
    if (url) forward(url, incoming, response);
    else response.writeHead(403).end(`The sandbox does not allow ${incoming.headers.host}: see sandbox.allowHosts.\n`);
  });
  server.on('connection', (socket) => {
    sockets.add(socket);
    socket.on('error', () => {}).on('close', () => sockets.delete(socket));
  });
  server.on('connect', (incoming, client, head) => {
    const url = admit(`https://${incoming.url}`);
    if (url) tunnel(url, client, head).catch(() => client.end('HTTP/1.1 502 Bad Gateway\r\n\r\n'));
    else client.end('HTTP/1.1 403 Not in sandbox.allowHosts\r\n\r\n');
  });
  await once(server.listen(socketPath), 'listening');
  return {
    refused,
    close() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}

function forward(url: URL, incoming: IncomingMessage, response: ServerResponse): void {
  const upstream = upstreamProxy(url);
  const route = upstream ? { ...upstream, path: url.href } : { ...addressOf(url), path: url.pathname + url.search };
  const headers = { ...incoming.headers, host: url.host, ...upstream?.headers };
  const outgoing = request({ ...route, method: incoming.method, headers, agent: false }, (answer) => {
    pipeline(answer, response.writeHead(answer.statusCode ?? 502, answer.rawHeaders), () => {});
  });
  outgoing.on('error', () => (response.headersSent ? response.destroy() : response.writeHead(502).end()));
  response.on('close', () => outgoing.destroy());
  incoming.pipe(outgoing);
}

async function tunnel(url: URL, client: Duplex, head: Buffer): Promise<void> {
  const target = await connectTo(url);
  client.write('HTTP/1.1 200 Connection Established\r\n\r\n');
  target.write(head);
  pipeline(client, target, client, () => target.destroy());
}

async function connectTo(url: URL): Promise<Socket> {
  const { host, port } = addressOf(url);
  const upstream = upstreamProxy(url);
  if (!upstream) {
    const socket = connect({ host, port, allowHalfOpen: true });
    return once(socket, 'connect').then(() => socket);
  }
  const asking = request({ ...upstream, method: 'CONNECT', path: `${host}:${port}`, agent: false }).end();
  const [{ statusCode }, socket] = await once(asking, 'connect');
  if (statusCode === 200) return socket;
  socket.destroy();
  throw new Error(`The proxy answered ${statusCode}.`);
}

/** The proxy that this machine itself must use for an address, as in a company's network. */
function upstreamProxy(url: URL): Pick<RequestOptions, 'host' | 'port' | 'headers'> | undefined {
  const variable = (name: string) => process.env[name] || process.env[name.toUpperCase()] || '';
  const { host } = addressOf(url);
  const exempt = [...LOOPBACK, ...variable('no_proxy').split(/[\s,]+/)].map((name) => name.replace(/^\*?\./, ''));
  const address = variable(url.protocol === 'https:' ? 'https_proxy' : 'http_proxy');
  if (!address || exempt.some((name) => name === '*' || `.${host}`.endsWith(`.${name}`))) return undefined;
  const proxy = new URL(address.includes('://') ? address : `http://${address}`);
  const login = decodeURIComponent(`${proxy.username}:${proxy.password}`);
  return { ...addressOf(proxy), headers: proxy.username ? { 'proxy-authorization': `Basic ${btoa(login)}` } : {} };
}
