import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packageRoot } from '../../lib/base/package.ts';
import { startProgram } from '../../lib/base/processes.ts';
import { isAlive } from '../support/agent.ts';
import { sandbox, writtenPid } from '../support/index.ts';

test('without ps, a stop still ends a child in a group of its own', async () => {
  const box = sandbox();
  const { end } = startProgram(['sh', '-c', 'setsid sh -c "echo \\$\\$ > pid; exec sleep 60" & wait'], {
    cwd: box.root,
  });
  const child = await writtenPid(box);
  vi.stubEnv('PATH', box.home);
  onTestFinished(() => void vi.unstubAllEnvs());
  await end();
  expect(isAlive(child)).toBe(false);
});

test('locks work where the system says that it is Alpine, and their lack is one line', async () => {
  const alpine = `const fs = require('fs'), { existsSync } = fs;
fs.existsSync = (path) => path === '/etc/alpine-release' || existsSync(path);`;
  const box = sandbox({ '../alpine.cjs': alpine });
  box.env.NODE_OPTIONS = `--require ${join(box.base, 'alpine.cjs')}`;
  box.configure({ engine: { type: 'command', command: ['false'] }, maxAttempts: 1 });
  expect(await box.json('task', 'x')).toMatchObject({ attempts: { task: 1 } });

  const bare = join(box.base, 'lemnos');
  for (const part of ['package.json', 'dist/lib'])
    cpSync(join(packageRoot, part), join(bare, part), { recursive: true });
  const options = { cwd: box.root, env: box.env, extendEnv: false, reject: false };
  const { stderr } = await execa(
    'node',
    [join(bare, 'dist/lib/lemnos.cjs'), 'ticket', 'create', '--title', 'A'],
    options,
  );
  expect(stderr).toMatch(/^[^\n]*needs the file locks of fs-native-extensions[^\n]*$/);
});
