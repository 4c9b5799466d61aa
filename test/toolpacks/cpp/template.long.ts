import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, test } from 'vitest';
import { parseDiagnostics } from '../../../lib/repo/diagnostics.ts';
import { cppTemplate } from '../../../lib/toolpacks/cpp/template.ts';
import { sandbox } from '../../support/index.ts';
import { lacks } from '../../support/programs.ts';
import { TEMPLATE_NEEDS } from './needs.ts';

const ANALYSERS = ['clang-format', 'clang-tidy', 'cppcheck', 'doxygen'];

function newProject() {
  const box = sandbox(Object.fromEntries(cppTemplate('demo')));
  const cmake = (...args) =>
    execa('cmake', args, { cwd: box.root, env: box.env, extendEnv: false, reject: false, all: true });
  const verify = async (preset, target) => {
    const { exitCode, all } = await cmake('--build', '--preset', preset, '--target', target);
    const { status, steps } = JSON.parse(box.read(`build/${preset}/reports/${target}.json`));
    const named = (wanted) => Object.keys(steps).filter((step) => steps[step].status === wanted);
    return { exitCode, all, status, failed: named('failed'), skipped: named('skipped') };
  };
  const replace = (file, from, to) => box.write({ [file]: box.read(file).replace(from, to) });
  return { box, cmake, verify, replace };
}

describe.skipIf(lacks(...TEMPLATE_NEEDS, 'ninja', 'clang++', ...ANALYSERS))('the template', () => {
  test('passes verify-full with GCC, which then catches planted defects that verify lets through', async () => {
    const { box, cmake, verify, replace } = newProject();
    const clean = await cmake('--workflow', '--preset', 'verify-full');
    expect(clean.all).toContain('verify-full: passed');
    expect(box.read('build/default/reports/junit.xml')).toContain('Version.OrdersByNumberNotByText');
    expect(box.read('build/default/docs/xml/index.xml')).toContain('parse_version');
    expect(box.git('status', '--porcelain')).toBe('');

    const useAfterFree =
      'int* freed = new int(1);\n  delete freed;\n    volatile int seen = *freed;\n    (void)seen;\n';
    replace('src/version.cpp', "take_prefix(text, 'v');", `${useAfterFree}    $&`);
    replace('include/demo/version.hpp', '/// Writes `1.2.3`.\n', '');
    expect(await verify('default', 'verify')).toMatchObject({ exitCode: 0, status: 'passed' });
    const { exitCode, failed, all } = await verify('default', 'verify-full');
    expect(exitCode).not.toBe(0);
    expect(failed).toEqual(['cppcheck', 'docs', 'format-check', 'sanitizers', 'tidy']);
    expect(parseDiagnostics(all, box.root)).toContainEqual(
      expect.objectContaining({ file: 'src/version.cpp', message: expect.stringContaining('after it is freed') }),
    );
  });

  test('with Clang: a missing tool is skipped, the sanitizers see what tests miss, and no report goes stale', async () => {
    const { box, cmake, verify, replace } = newProject();
    box.env.PATH = join(box.home, 'bin');
    mkdirSync(box.env.PATH);
    for (const program of readdirSync('/usr/bin').filter((name) => !ANALYSERS.includes(name))) {
      symlinkSync(join('/usr/bin', program), join(box.env.PATH, program));
    }
    await cmake('--preset', 'linux-clang');
    expect(await verify('linux-clang', 'verify-full')).toMatchObject({
      exitCode: 0,
      status: 'incomplete',
      skipped: ['cppcheck', 'docs', 'format-check', 'tidy'],
    });
    await cmake('--preset', 'linux-clang', '-DVERIFY_ALLOW_SKIPS=OFF');
    expect(await verify('linux-clang', 'docs')).toMatchObject({ exitCode: 1, status: 'incomplete' });

    replace(
      'src/version.cpp',
      "take_prefix(text, 'v');",
      'volatile int most = 2147483647;\n    most = most + 1;\n    $&',
    );
    const overflow = await verify('linux-clang', 'verify-full');
    expect(overflow).toMatchObject({ failed: ['sanitizers'], all: expect.stringContaining('signed integer overflow') });

    replace('src/version.cpp', 'return version;', 'return oops;');
    expect(await verify('linux-clang', 'verify-full')).toMatchObject({ status: 'failed', failed: ['build'] });
  });
});
