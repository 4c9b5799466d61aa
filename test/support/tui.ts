import { join } from 'node:path';
import { execaSync } from 'execa';
import { expect, onTestFinished } from 'vitest';
import type { Sandbox } from './sandbox.ts';

/** A terminal program in a tmux server of its own, to type into and to look at. */
export function openTerminal(box: Sandbox, command: string) {
  const options = { cwd: box.root, env: { ...box.env, TERM: 'xterm-256color' }, extendEnv: false, reject: false };
  const tmux = (...args: string[]) => execaSync('tmux', ['-S', join(box.base, 'tmux'), '-u', ...args], options).stdout;
  tmux('new-session', '-d', '-x', '120', '-y', '60', command);
  onTestFinished(() => void tmux('kill-server'));

  const screen = () => tmux('capture-pane', '-p');
  const shows = (text: string | RegExp, wait?: { timeout: number }) => expect.poll(screen, wait).toMatch(text);
  /** The closing space keeps Enter from accepting an autocompletion. */
  async function type(line: string) {
    tmux('send-keys', '-l', `${line} `);
    await shows(line);
  }
  return {
    type,
    screen,
    shows,
    /** Copies all that the program writes from now on to a file, escape sequences included. */
    record: (file: string) => tmux('pipe-pane', `cat > '${file}'`),
    press: (...keys: string[]) => tmux('send-keys', ...keys),
    /** Pastes as a terminal does. opencode attaches the file when the text is an image's path. */
    paste: (text: string) => tmux('set-buffer', text, ';', 'paste-buffer', '-p'),
    async enter(line: string) {
      await type(line);
      tmux('send-keys', 'Enter');
    },
  };
}
