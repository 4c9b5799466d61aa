import { mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import { dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { execa } from 'execa';
import { expect, test } from 'vitest';
import { packageRoot } from '../lib/base/package.ts';
import { openChat, opencodeSandbox } from './support/opencode.ts';

// npm needs the developer's own registry settings and cache, so it alone runs with their HOME.
const npm = (cwd, ...args) => execa('npm', args, { cwd, env: { HOME: userInfo().homedir } });

const sources = {
  async 'npm pack'(folder) {
    // The tests' own build is in use, so only its types are added.
    await execa('tsc', ['-p', 'tsconfig.build.json'], { cwd: packageRoot, preferLocal: true });
    await npm(packageRoot, 'pack', '--ignore-scripts', '--pack-destination', folder);
    return join(
      folder,
      readdirSync(folder).find((file) => file.endsWith('.tgz')),
    );
  },
  'a git URL': () => `git+${pathToFileURL(packageRoot)}#HEAD`,
};

test.each(Object.keys(sources))(
  'installed from %s, the package runs the main job outside the checkout',
  async (source) => {
    const { box } = await opencodeSandbox();
    const prefix = join(box.base, 'installed');
    mkdirSync(prefix);
    writeFileSync(join(prefix, 'package.json'), '{ "type": "module" }');
    await npm(prefix, 'install', await sources[source](box.base));
    const options = { cwd: box.root, env: box.env, extendEnv: false };
    const lemnos = (...args) => execa(join(prefix, 'node_modules/.bin/lemnos'), args, options);

    await lemnos('init');
    const chat = await openChat(box);
    await chat.type('/auto_task add a login');
    await chat.type('/auto_plan 10');
    expect((await lemnos('orch', '10')).stdout).toContain('The code passed');
    expect((await lemnos('ticket', 'create', '--title', 'Next')).stdout).toContain('T-001');

    const program =
      "import { createLemnos } from 'lemnos';\nconst { tasks } = await createLemnos().status();\nconsole.log(tasks[0]?.state);\n";
    writeFileSync(join(prefix, 'use.js'), program);
    expect((await execa(process.execPath, [join(prefix, 'use.js')], options)).stdout).toBe('done');

    writeFileSync(join(prefix, 'use.ts'), `${program}// @ts-expect-error\nawait createLemnos().plan({});\n`);
    const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', '--target', 'es2023'];
    expect(
      await execa(join(packageRoot, 'node_modules/.bin/tsc'), [...flags, 'use.ts'], { cwd: prefix, reject: false }),
    ).toMatchObject({ stdout: '', exitCode: 0 });
  },
);

test('npm start runs the demo on a scripted model, and says so', async () => {
  const { stdout } = await npm(packageRoot, 'start');
  rmSync(dirname(/is in (.+)$/.exec(stdout)[1]), { recursive: true });
  expect(stdout).toMatch(/SCRIPTED.*The plan passed with 94.*`npm test` fails.*\$ git diff.*\+.*Intl\.ListFormat/s);
});
