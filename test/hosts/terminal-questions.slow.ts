import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { builtFile } from '../../lib/base/package.ts';
import { scriptAgent } from '../support/agent.ts';
import { TASK_PATH } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';
import { lacks } from '../support/programs.ts';
import { task } from '../support/replies.ts';

const questions = [
  { text: 'Which hash?', options: ['bcrypt', 'argon2'], assumption: 'bcrypt' },
  { text: 'Lock accounts?', assumption: 'No lockout' },
];

/** Runs `lemnos task` on a pseudo-terminal, and types each of `keys` once its question is on the screen. */
async function typeAtTerminal(...keys: string[]) {
  const box = sandbox();
  scriptAgent(box, { task: task({ questions }) });
  const command = `exec '${process.execPath}' '${builtFile('lemnos.cjs')}' task login`;
  const options = { cwd: box.root, env: box.env, extendEnv: false, reject: false };
  const terminal = execa('script', ['--quiet', '--return', '--command', command, '/dev/null'], options);
  onTestFinished(() => void terminal.kill());
  let screen = '';
  terminal.stdout.on('data', (chunk) => {
    screen += chunk;
  });
  for (const [index, text] of keys.entries()) {
    await expect.poll(() => screen.split('(Enter skips)').length, { timeout: 60_000 }).toBeGreaterThan(index + 1);
    terminal.stdin.write(text);
  }
  return { box, exitCode: (await terminal).exitCode, screen };
}

describe.skipIf(lacks('script'))('at a terminal', () => {
  test('a number picks an option, and Ctrl-D skips the rest', async () => {
    const { box, exitCode, screen } = await typeAtTerminal('2\r', '\x04');
    expect([exitCode, screen]).toEqual([0, expect.stringContaining('2. argon2')]);
    expect(box.read(TASK_PATH)).toMatch(/\nargon2\n.*Assumed: No lockout/s);
  });

  test('Ctrl-C stops the run, and its questions can be answered later', async () => {
    const { box, exitCode } = await typeAtTerminal('\x03');
    expect([exitCode, box.exists(TASK_PATH)]).toEqual([4, false]);
    await box.lemnos('answer', 'scrypt');
    expect(box.read(TASK_PATH)).toContain('\nscrypt\n');
  });
});
