import * as z from 'zod';
import { hasCode, LemnosError } from '../../base/errors.ts';
import { oneLine, truncate } from '../../base/text.ts';
import { type Caller, runTool } from '../tool-call.ts';

const TIMEOUT_MS = 60_000;
const MAX_REPLY_CHARS = 64 * 1024 * 1024;
const PAGE_SIZE = 100;

/** A text that the forge gives as null when it is empty. */
export const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

/** REST through `gh api` or `glab api`, which hold the user's log-in, so that Lemnos never sees a token. */
export class Api {
  readonly #program: 'gh' | 'glab';
  readonly #host: string;
  readonly #caller: Caller;

  constructor(program: 'gh' | 'glab', host: string, caller: Caller) {
    this.#program = program;
    this.#host = host;
    this.#caller = caller;
  }

  get<Reply extends z.ZodType>(path: string, reply: Reply): Promise<z.output<Reply>> {
    return this.send('GET', path, undefined, reply);
  }

  /** Like `get`, but returns undefined for a 404. */
  find<Reply extends z.ZodType>(path: string, reply: Reply): Promise<z.output<Reply> | undefined> {
    return this.get(path, reply).catch((error) => {
      if (hasCode(error, 'forge-not-found')) return undefined;
      throw error;
    });
  }

  /** Reads every page, without `--paginate`, whose output differs between the programs and their versions. */
  async list<Item extends z.ZodType>(
    path: string,
    query: Record<string, string>,
    item: Item,
  ): Promise<z.output<Item>[]> {
    const items: z.output<Item>[] = [];
    for (let page = 1; items.length === (page - 1) * PAGE_SIZE; page++) {
      const search = new URLSearchParams({ ...query, per_page: String(PAGE_SIZE), page: String(page) });
      items.push(...(await this.get(`${path}?${search}`, z.array(item))));
    }
    return items;
  }

  /**
   * Sends a request, with its body as JSON on stdin. As a field, a text that starts with @ would name a file to upload.
   */
  async send<Reply extends z.ZodType>(
    method: string,
    path: string,
    body: object | undefined,
    reply: Reply,
  ): Promise<z.output<Reply>> {
    const [program, host] = [this.#program, this.#host];
    const withBody = body ? ['--input', '-', '--header', 'Content-Type: application/json'] : [];
    const { exitCode, timedOut, stdout, stderr } = await runTool(
      [program, 'api', '--method', method, ...withBody, path],
      this.#caller,
      {
        // The host goes in the environment, because both programs' --hostname flags refuse a port.
        env: { GH_HOST: host, GITLAB_HOST: host, NO_COLOR: '1', CLICOLOR_FORCE: undefined, GH_FORCE_TTY: undefined },
        input: body && JSON.stringify(body),
        timeoutMs: TIMEOUT_MS,
        maxOutputChars: MAX_REPLY_CHARS,
      },
    );
    const call = `${method} ${path.split('?')[0]} on ${host}`;
    if (exitCode !== 0) {
      const cause = timedOut ? 'no answer in a minute' : truncate(oneLine(`${stderr} ${stdout}`), 400);
      const code = /HTTP 404/.test(stderr) ? 'forge-not-found' : 'forge-failed';
      throw new LemnosError(code, `${call} failed: ${cause}. Check your access with \`${program} auth status\`.`);
    }
    try {
      return reply.parse(JSON.parse(stdout));
    } catch {
      throw new LemnosError(
        'forge-failed',
        `${call} gave an unexpected reply. Check forge.type and forge.url in the config.`,
      );
    }
  }
}
