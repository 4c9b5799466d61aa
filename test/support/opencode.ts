import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { sandbox } from './index.ts';
import { startModel } from './model.ts';
import { installOfflineOpencode, OPENCODE } from './opencode-environment.ts';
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

/** A session in the user's own opencode, driven over HTTP as its clients drive it. */
export async function openChat(box: Sandbox, session: object = {}) {
  const env = { ...box.env, OPENCODE_PASSWORD: 'test' };
  const server = execa(OPENCODE, ['serve', '--stdio', '--port', '0'], {
    cwd: box.root,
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

  const { id } = await api('/session', { title: 'Chat', location: { directory: box.root }, ...session });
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
