import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { sandbox } from './index.ts';
import { startModel } from './model.ts';
import { installOfflineOpencode, OPENCODE } from './opencode-environment.ts';
import { installOfflineOpencodeV1, OPENCODE_V1 } from './other-programs.ts';
import type { Sandbox } from './sandbox.ts';
import type { Script } from './script.ts';

/** A sandbox whose engine is the real opencode v2, on a loopback model that plays `script`. */
export async function opencodeSandbox(files: Record<string, string> = {}, script: Script = {}, settings: object = {}) {
  const box = sandbox(files);
  const model = await startModel(script);
  onTestFinished(() => model.stop());
  installOfflineOpencode(box.env, model.url, settings);
  return { box, model };
}

/** A session in the user's own opencode, started in `folder` and driven over HTTP as its clients drive it. */
export async function openChat(box: Sandbox, { folder = '.', ...session }: { folder?: string; model?: object } = {}) {
  const directory = box.path(folder);
  const env = { ...box.env, OPENCODE_PASSWORD: 'test' };
  const server = execa(OPENCODE, ['serve', '--stdio', '--port', '0'], {
    cwd: directory,
    env,
    extendEnv: false,
    reject: false,
  });
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  const { url } = JSON.parse((await once(createInterface({ input: server.stdout }), 'line'))[0]);

  async function api(path: string, body?: object) {
    const headers = { authorization: `Basic ${btoa('opencode:test')}`, 'content-type': 'application/json' };
    const response = await fetch(`${url}/api${path}`, {
      method: body ? 'POST' : 'GET',
      headers,
      body: JSON.stringify(body),
    });
    const text = await response.text();
    if (!response.ok) throw new Error(text);
    return JSON.parse(text || '{}').data;
  }

  const { id } = await api('/session', { title: 'Chat', location: { directory }, ...session });
  return {
    id,
    api,
    server,
    async say(text: string) {
      await api(`/session/${id}/prompt`, { text });
      await api(`/experimental/session/${id}/wait`, {});
    },
    /** Types a slash command, and returns the result that it put in the conversation. */
    async type(line: string): Promise<string> {
      const [, name, text] = /^\/(\S+) ?(.*)$/s.exec(line) ?? [];
      await api(`/session/${id}/command`, { name, text });
      const results = (await api(`/session/${id}/inbox`)).map(({ payload }) => payload.text);
      return results.findLast((result: string) => result.startsWith(`/${name}:`));
    },
  };
}

/** A sandbox whose engine is the real opencode v1, on a loopback model that plays `script`. */
export async function opencodeV1Sandbox(
  files: Record<string, string> = {},
  script: Script = {},
  settings: object = {},
) {
  const box = sandbox(files);
  const model = await startModel(script);
  onTestFinished(() => model.stop());
  installOfflineOpencodeV1(box.env, model.url, settings);
  return { box, model };
}

export async function openV1Chat(box: Sandbox, { folder = '.' } = {}) {
  const server = execa(OPENCODE_V1, ['serve', '--port', '0'], {
    cwd: box.path(folder),
    env: box.env,
    extendEnv: false,
    reject: false,
  });
  onTestFinished(async () => {
    server.kill();
    await server;
  });
  let url: string | undefined;
  for await (const line of createInterface({ input: server.stdout })) {
    url = /http:\S+/.exec(line)?.[0];
    if (url) break;
  }

  async function api(path: string, body?: object) {
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(url + path, { method: body ? 'POST' : 'GET', headers, body: JSON.stringify(body) });
    return JSON.parse((await response.text()) || '{}');
  }

  const { id } = await api('/session', { title: 'Chat' });
  return {
    id,
    api,
    say: (text: string) => api(`/session/${id}/message`, { parts: [{ type: 'text', text }] }),
    async type(line: string): Promise<string> {
      const [, command, text] = /^\/(\S+) ?(.*)$/s.exec(line) ?? [];
      await api(`/session/${id}/command`, { command, arguments: text });
      const results = (await api(`/session/${id}/message`)).flatMap(({ parts }) => parts.map((part) => part.text));
      return results.findLast((result?: string) => result?.startsWith(`/${command}:`));
    },
  };
}
