import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { request } from 'node:http';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { isUntrustedEngine, loadConfig, userConfigPath } from '../../lib/base/config.ts';
import { Config } from '../../lib/base/config-schema.ts';
import { applySharedSettings, sharedSettingsOf } from '../../lib/fleet/transport/shared-settings.ts';
import { detectSetup } from '../../lib/repo/detect-setup.ts';
import { matchesHost, registryHosts } from '../../lib/sandbox/hosts.ts';
import { accessTo } from '../../lib/sandbox/paths.ts';
import { hiddenAmong, policyFor } from '../../lib/sandbox/policy.ts';
import { startProxy } from '../../lib/sandbox/proxy.ts';
import { Refusals } from '../../lib/sandbox/refusals.ts';
import { refusalOfCall } from '../../lib/sandbox/tool-calls.ts';
import { secretVariables } from '../../lib/sandbox/variables.ts';
import { sandbox } from '../support/index.ts';
import { serve } from './trial.ts';

function project(settings = {}, { files = {}, purpose = {}, folder = '.' } = {}) {
  const box = sandbox(files);
  vi.stubEnv('HOME', box.home);
  vi.stubEnv('XDG_CONFIG_HOME', box.env.XDG_CONFIG_HOME);
  onTestFinished(() => void vi.unstubAllEnvs());
  const policy = () => policyFor({ root: box.path(folder), config: Config.parse({ sandbox: settings }) }, purpose);
  return { box, policy, access: (path) => accessTo(policy().paths, box.path(path)) };
}

describe('the config', () => {
  function load(user, own) {
    const { box } = project();
    mkdirSync(dirname(userConfigPath()), { recursive: true });
    writeFileSync(userConfigPath(), JSON.stringify(user));
    box.configure(own);
    return loadConfig(box.root);
  }
  const loose = { allowWrite: ['~'], allowRead: ['~/.ssh'], allowHosts: ['*'], hostPorts: [2375], allowEnv: ['A_KEY'] };

  test("of a repository can only tighten the user's sandbox", () => {
    const mine = { mode: 'auto', denyRead: ['a'], allowHosts: ['example.com'] };
    expect(load({ sandbox: mine }, { sandbox: { mode: 'off', denyRead: ['b'], ...loose } }).sandbox).toEqual(
      Config.parse({ sandbox: { ...mine, denyRead: ['a', 'b'] } }).sandbox,
    );
    expect(load({ sandbox: mine }, { sandbox: { mode: 'require' } }).sandbox.mode).toBe('require');
    expect(load({}, { sandbox: { mode: 'auto', ...loose } }).sandbox).toMatchObject(loose);
  });

  test.each([
    [{ notify: { command: 'x' } }, 'notify.command'],
    [{ engines: { mine: { type: 'claude', command: ['x'] } } }, 'engines.mine.command'],
  ])('of a repository may not name a program that runs outside it: %j', (settings, key) => {
    expect(() => load({ sandbox: { mode: 'auto' } }, settings)).toThrow(`${key} would run outside the sandbox`);
  });

  test("of a repository cannot give the user's keys to an engine of its choice", () => {
    const engine = { type: 'acp', command: ['gemini', '--acp'] };
    load({ sandbox: { mode: 'auto' }, engines: { engine } }, {});
    expect([engine.command, ['./gemini', '--acp']].map(isUntrustedEngine)).toEqual([false, true]);
    load({}, {});
    expect(isUntrustedEngine(['./gemini'])).toBe(false);
  });

  test('of a repository cannot have credentials copied into a worktree', () => {
    const { box } = project({}, { files: { '../home/.ssh/id': 'made up', '.env': '' } });
    symlinkSync(join(box.home, '.ssh/id'), box.path('link'));
    const config = Config.parse({ sandbox: { denyRead: ['.env'] } });
    const isHidden = (path) => hiddenAmong({ root: box.root, config }, [path]);
    expect(['../home/.ssh/id', '../home', 'link', '.env', '../shared'].filter(isHidden)).toEqual([
      '../home/.ssh/id',
      '../home',
      'link',
    ]);
  });

  test("of a coordinator cannot loosen a worker's", () => {
    const [worker, coordinator] = [{ mode: 'require' }, loose].map((sandbox) => Config.parse({ sandbox }));
    expect(applySharedSettings(worker, sharedSettingsOf(coordinator)).sandbox).toEqual(worker.sandbox);
  });

  test.each([{ denyRead: ['*.pem'] }, { allowHosts: ['https://example.com/'] }])('refuses %j', (settings) => {
    expect(() => load({}, { sandbox: settings })).toThrow(/sandbox\.\w+\.0: (?:Name a file|Give a host)/);
  });
});

describe('the policy', () => {
  test('keeps credentials, git and Lemnos closed, whatever allowWrite names', () => {
    const { box, access } = project({ allowWrite: ['~', '.git/hooks', '.lemnos/runs', '.claude'] });
    box.git('config', 'core.hooksPath', '.husky/_');
    const locked = [
      '.git/hooks/x',
      '.husky/_/x',
      '.lemnos/runs/x',
      '.harness/tasks/x',
      '.mcp.json',
      '../home/.gitconfig',
    ];
    expect(locked.filter((path) => access(path) !== 'read')).toEqual([]);
    expect(['../home/.ssh/id', '../home/.config/lemnos/config.json'].map(access)).toEqual(['none', 'none']);
    expect(['../home/notes', '.claude/x', '.gitignore'].map(access)).toEqual(['write', 'write', 'write']);
  });

  test("opens CMake's build folder, unless that is a link", () => {
    const { box, access } = project({}, { files: { '.lemnos/build/a': '' } });
    expect(['.lemnos/build/b', '.lemnos/b'].map(access)).toEqual(['write', 'read']);
    rmSync(box.path('.lemnos/build'), { recursive: true });
    symlinkSync(box.home, box.path('.lemnos/build'));
    expect(['.lemnos/build/b', '../home/b'].map(access)).toEqual(['read', 'read']);
  });

  test('lets allowRead open a usual place, but not what denyRead names', () => {
    const { access } = project({ allowRead: ['~/.npmrc', '~/.ssh/known_hosts', 'secrets/a'], denyRead: ['secrets'] });
    const paths = ['../home/.npmrc', '../home/.ssh/known_hosts', '../home/.ssh/id', 'secrets/a'];
    expect(paths.map(access)).toEqual(['read', 'read', 'none', 'none']);
  });

  test("gives a package its whole working tree, and an agent program its own folder and no other's", () => {
    const purpose = { agent: ['npx', '@google/gemini-cli', '--acp'] };
    const { access } = project({}, { files: { 'shop/a': '' }, folder: 'shop', purpose });
    const paths = ['node_modules', 'shop/.lemnos', '../home/.gemini/x', '../home/.codex/auth.json'];
    expect(paths.map(access)).toEqual(['write', 'read', 'write', 'none']);
  });

  test('finds the registries that a project names, and no home page', () => {
    const { box } = project();
    box.write({
      '.npmrc': '\uFEFF@shop:registry=https://npm.shop.example/\r\n# registry=https://old.example/\r\n',
      'pyproject.toml':
        '[project.urls]\nurl = "https://home.example"\n[[tool.uv.index]]\nurl = "https://py.example:8443/s"\n',
    });
    const hosts = registryHosts([box.root]).filter((host) => host.includes('.example'));
    expect(hosts).toEqual(['npm.shop.example:443', 'py.example:8443']);
  });

  test.each([
    ['*.example.com', 'a.example.com', true],
    ['*.example.com', 'badexample.com', false],
    ['Example.com:443', 'example.com', true],
    ['example.com:80', 'example.com', false],
    ['*', 'localhost', false],
  ])('%s covers %s: %s', (pattern, host, covers) => {
    expect(matchesHost([pattern], host, 443)).toBe(covers);
  });

  test('knows a secret by its name', () => {
    const secret = ['ANTHROPIC_API_KEY', 'GH_TOKEN', 'AWS_ACCESS_KEY_ID', 'AWS_BEARER_TOKEN_BEDROCK', 'PGPASSWORD'];
    const plain = ['PATH', 'GIT_AUTHOR_NAME', 'TOKENIZERS_PARALLELISM', 'GIT_CONFIG_KEY_0'];
    expect(secretVariables(Object.fromEntries([...secret, ...plain].map((name) => [name, 'x'])))).toEqual(secret);
  });
});

test('refusals are read from what programs print, and ordinary failures are not taken for any', () => {
  const { box, policy } = project();
  const refusals = new Refusals(policy(), 'config');
  const found = (line) => refusals.inOutput(line, box.root).join();
  for (const line of [
    "Error: EROFS: read-only file system, open '/data/a b'",
    "OSError: [Errno 30] Read-only file system: '/data/a b'",
    'sh: 1: cannot create /data/a b: Read-only file system',
    'bash: line 1: /data/a b: Read-only file system',
    '    main_test.go:9: open /data/a b: read-only file system',
  ])
    expect(found(line), line).toContain('a write to /data/a b. To allow it, add "/data" to sandbox.allowWrite');
  expect(found('Error: getaddrinfo EAI_AGAIN api.shop.com')).toContain('add "api.shop.com" to sandbox.allowHosts');
  for (const line of [
    'not ok 1 - copes with a read-only file system',
    "ENOENT: no such file or directory, open 'missing.txt'",
    "ENOENT: no such file or directory, open '~/.aws/credentials'",
    'getaddrinfo EAI_AGAIN nowhere.invalid',
    'connect ECONNREFUSED 127.0.0.1:1',
  ])
    expect(found(line), line).toBe('');
});

test("nobody is advised to let a worktree's agent write in the checkout", () => {
  const { box, policy } = project({}, { folder: '../job' });
  box.git('worktree', 'add', '--detach', box.path('../job'));
  const refusal = new Refusals(policy(), 'config').ofWrite(box.path('cart.js'));
  expect(refusal).toContain('outside the worktree');
  expect(refusal).not.toContain('allowWrite');
});

test('a secret that a check lacks is a refusal only if the sandbox has kept it back', () => {
  const { policy } = project({}, { files: { '../home/.npmrc': '' } });
  vi.stubEnv('SHOP_API_KEY', 'made up');
  const found = (line) => new Refusals(policy(), 'config').ofSecrets(line).join();
  for (const line of ["KeyError: 'SHOP_API_KEY'", 'Error: SHOP_API_KEY is not set'])
    expect(found(line), line).toContain('add "SHOP_API_KEY" to sandbox.allowEnv');
  expect(found('npm error code E401')).toMatch(/\.npmrc.*sandbox.allowRead/);
  for (const line of ["KeyError: 'OTHER_API_KEY'", 'ok 1 - gives an error if SHOP_API_KEY is missing'])
    expect(found(line), line).toBe('');
});

test("only the submodules that the user's checkout names are fetched outside the sandbox", () => {
  const [mine, same, edited] = ['a', 'a', 'b'].map((url) => sandbox({ '.gitmodules': `url = ${url}\n` }).root);
  const isGit = (top) => detectSetup({ top, directory: top }, mine)[0].isGit;
  expect([same, edited].map(isGit)).toEqual([true, false]);
});

test("an agent's tools are judged by where their paths lead", () => {
  const { box, policy } = project({ denyRead: ['secrets'] }, { files: { 'secrets/a': '', 'src/a': '' } });
  symlinkSync(join(box.home, 'not-yet'), box.path('dangling'));
  const rules = { policy: policy(), config: 'config', directory: box.root, browses: false };
  const isRefused = ([tool, input]) => refusalOfCall(rules, tool, input) !== undefined;
  const refused = [
    ['write', { path: 'dangling' }],
    ['write', { path: '~/a' }],
    ['apply_patch', { patchText: '*** Update File: src/a\r\n*** Move to: ../a\r\n' }],
    ['Grep', {}],
    ['read', { filePath: '/proc/self/environ' }],
    ['webfetch', { url: 'https://example.com/' }],
    ['cmake_build', {}],
  ];
  const allowed = [
    ['Edit', { file_path: 'src/new/b' }],
    ['grep', { path: 'src' }],
    ['glob', {}],
  ];
  expect([...refused, ...allowed].filter(isRefused)).toEqual(refused);
});

test("the proxy goes through this machine's own proxy, where there is one", async () => {
  const { box } = project();
  const upstream = await serve('127.0.0.1');
  for (const name of ['no_proxy', 'NO_PROXY']) vi.stubEnv(name, '');
  vi.stubEnv('http_proxy', upstream.url);
  const [socketPath, target] = [join(box.base, 'proxy'), await serve('127.0.0.2')];
  onTestFinished((await startProxy(socketPath, ['127.0.0.2'])).close);
  await new Promise((resolve) => request({ socketPath, path: `${target.url}/a` }, resolve).end());
  expect([upstream.requests, target.requests]).toEqual([[`${target.url}/a`], []]);
});
