import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { execa, execaSync } from 'execa';
import { builtFile } from '../../lib/base/package.ts';
import { scrubbedEnvironment } from './environment.ts';

/** A throwaway git repository and HOME, with the built `lemnos` to run in it. Its path has a space and an accent. */
export class Sandbox {
  readonly base = realpathSync(mkdtempSync(join(tmpdir(), 'lemnos-')));
  readonly root = join(this.base, 'my projét');
  readonly home = join(this.base, 'home');
  readonly env = scrubbedEnvironment(this.home);

  constructor(files: Record<string, string> = {}) {
    mkdirSync(this.root);
    mkdirSync(this.home);
    writeFileSync(join(this.home, '.gitconfig'), '[user]\nname = Test\nemail = test@example.com\n');
    this.git('init', '--quiet', '--initial-branch=main');
    this.write(files);
    this.commit('Start');
  }

  path(file: string) {
    return join(this.root, file);
  }

  write(files: Record<string, string>) {
    for (const [file, text] of Object.entries(files)) {
      mkdirSync(dirname(this.path(file)), { recursive: true });
      writeFileSync(this.path(file), text);
    }
  }

  read(file: string) {
    return readFileSync(this.path(file), 'utf8');
  }

  exists(file: string) {
    return existsSync(this.path(file));
  }

  list(folder: string) {
    return this.exists(folder) ? readdirSync(this.path(folder)).sort() : [];
  }

  /** Sets top-level keys of the project's config. */
  configure(settings: object) {
    const file = '.lemnos/config.json';
    this.write({ [file]: JSON.stringify({ ...(this.exists(file) && JSON.parse(this.read(file))), ...settings }) });
  }

  git(...args: string[]) {
    return execaSync('git', args, { cwd: this.root, env: this.env, extendEnv: false }).stdout;
  }

  commit(message: string) {
    this.git('add', '--all');
    this.git('commit', '--quiet', '--allow-empty', '--message', message);
  }

  /** Runs `lemnos`. Await the result for `{ exitCode, stdout, stderr }`, or hold it to send signals. */
  lemnos(...args: string[]) {
    return this.start(args);
  }

  start(args: string[], more: { detached?: boolean; cwd?: string; env?: Record<string, string> } = {}) {
    const options = { cwd: this.root, env: this.env, extendEnv: false, reject: false, stdin: 'ignore' } as const;
    return execa(process.execPath, [builtFile('lemnos.cjs'), ...args], { ...options, ...more });
  }

  /** Runs a command with `--json`, and returns what it printed, parsed. */
  async json(...args: string[]) {
    const { stdout, stderr } = await this.lemnos(...args, '--json');
    if (!stdout) throw new Error(`lemnos ${args.join(' ')} printed no JSON: ${stderr}`);
    return JSON.parse(stdout);
  }

  /** The command lines of live processes that have this sandbox's HOME. It only looks. */
  processes(containing = '') {
    return readdirSync('/proc').flatMap((pid) => {
      try {
        const read = (file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8').split('\0');
        const line = read('cmdline').join(' ');
        return read('environ').includes(`HOME=${this.home}`) && line.includes(containing) ? line : [];
      } catch {
        return [];
      }
    });
  }

  remove() {
    rmSync(this.base, { recursive: true, force: true, maxRetries: 5 });
  }
}
