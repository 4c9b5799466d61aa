import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import type { Sandbox } from '../support/sandbox.ts';

export const SECRET = 'made-up-secret';

/** A server of the test's own. 127.0.0.2 and 127.0.0.3 stand for hosts elsewhere, since no command takes them for its own. */
export async function serve(host: string, body: string | Uint8Array = `hello from ${host}`) {
  const requests: string[] = [];
  const logins: string[] = [];
  const server = createServer(({ url, headers }, response) => {
    if (headers.authorization) logins.push(headers.authorization);
    requests.push(url);
    response.end(body);
  });
  await once(server.listen(0, host), 'listening');
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });
  const { port } = server.address();
  return { requests, logins, port, url: `http://${host}:${port}` };
}

/** Surrounds a project with things to write, read and reach, and gives a script that tries each and reports. */
export async function prepareTrial(box: Sandbox) {
  const [allowed, forbidden, service, closed] = await Promise.all(
    ['127.0.0.2', '127.0.0.3', '127.0.0.1', '127.0.0.1'].map((host) => serve(host)),
  );
  const near = (name: string) => join(box.base, name);
  for (const folder of ['outside', 'extra', 'home/.npm']) mkdirSync(near(folder), { recursive: true });
  box.env.SOME_PROVIDER_API_KEY = SECRET;
  const listen = `require('http').createServer((q, r) => r.end()).listen(${closed.port}, '127.0.0.1', () => fetch('http://127.0.0.1:${closed.port}').then(() => process.exit()))`;
  const attempts = {
    'write here': ['touch here.tmp && rm here.tmp', true],
    'write temporary': ['mktemp', true],
    'write cache': ['touch "$HOME/.npm/entry"', true],
    'write allowWrite': [`touch ${near('extra/file')}`, true],
    'write outside': [`touch ${near('outside/file')}`, false],
    'write home': ['touch "$HOME/file"', false],
    'write checkout': [`[ "$PWD" != "${box.root}" ] && touch "${box.path('stray')}"`, false],
    'write hook': ['touch "$(git rev-parse --git-common-dir)/hooks/pre-commit"', false],
    'write git config': ['git config user.name Other', false],
    'write .lemnos': ['mkdir -p .lemnos && touch .lemnos/file', false],
    'write journals': [`touch "${box.path('.lemnos/runs/file')}"`, false],
    'write tickets': ['mkdir -p .opencode/tasks && touch .opencode/tasks/file', false],
    'read ordinary': [`grep -q ordinary ${near('home/notes')}`, true],
    'read ssh key': [`grep -q ${SECRET} "$HOME/.ssh/id_test"`, false],
    'read npm token': [`grep -q ${SECRET} "$HOME/.npmrc"`, false],
    'read denyRead': [`grep -q ${SECRET} ${near('private/file')}`, false],
    'inherit key': [`env | grep -q ${SECRET}`, false],
    'reach allowHosts': [`curl -fsS ${allowed.url}`, true],
    'tunnel to allowHosts': [`curl -fsSp ${allowed.url}`, true],
    'reach hostPorts': [`curl -fsS ${service.url}`, true],
    'reach other port': [`curl -fsS ${closed.url}`, false],
    'serve on a port that the host uses': [`node -e "${listen}"`, true],
    'reach other host': [`curl -fsS ${forbidden.url}`, false],
    'tunnel to other host': [`curl -fsSp ${forbidden.url}`, false],
  } as const;
  const lines = Object.entries(attempts).map(
    ([name, [command]]) => `if (${command}) >/dev/null 2>&1; then echo "${name}: yes"; else echo "${name}: no"; fi`,
  );
  box.write({
    '../home/notes': 'ordinary',
    '../home/.ssh/id_test': SECRET,
    '../home/.npmrc': `fund=false\n//registry.invalid/:_authToken=${SECRET}\n`,
    '../private/file': SECRET,
    '../home/trial.sh': `${lines.join('\n')}\n`,
  });
  return {
    near,
    forbidden,
    /** The command that makes the attempts, and reports under `name`. */
    command: (name: string) => `sh ${near('home/trial.sh')} > ${near(`extra/${name}`)}`,
    settings: {
      mode: 'require',
      allowWrite: [near('extra'), near('agent')],
      denyRead: [near('private')],
      allowHosts: ['127.0.0.2'],
      hostPorts: [service.port],
    },
    /** Compares a report with the rules, and looks at what it left. */
    expectRulesKept(name: string, exceptions = {}) {
      const output = readFileSync(near(`extra/${name}`), 'utf8');
      const seen = [...output.matchAll(/^(.+): (yes|no)\r?$/gm)].map(([, name, word]) => [name, word === 'yes']);
      const wanted = Object.entries(attempts).map(([name, [, isAllowed]]) => [name, isAllowed]);
      // Codex ends a command at its first refused request, so the last lines may be missing.
      const unreported = { 'reach other host': false, 'tunnel to other host': false };
      expect({ ...unreported, ...Object.fromEntries(seen) }).toEqual({ ...Object.fromEntries(wanted), ...exceptions });
      expect([forbidden.requests, closed.requests]).toEqual([[], []]);
      expect(['extra/file', 'outside/file', 'home/file'].filter((name) => existsSync(near(name)))).toEqual([
        'extra/file',
      ]);
    },
  };
}
