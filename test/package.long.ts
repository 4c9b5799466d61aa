import { rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { beforeAll, expect, test } from 'vitest';
import { packageRoot } from '../lib/base/package.ts';
import { installPackage, npm, SOURCES } from './support/install.ts';
import { openChat, opencodeSandbox } from './support/opencode.ts';

// The tests' own build is in use, so only its types are added.
beforeAll(() => execa('tsc', ['-p', 'tsconfig.build.json'], { cwd: packageRoot, preferLocal: true }).then(() => {}));

test.each(Object.keys(SOURCES))(
  'installed from %s, the package runs the main job outside the checkout',
  async (source) => {
    const { box } = await opencodeSandbox();
    const { prefix, options, lemnos } = await installPackage(box, source);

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
