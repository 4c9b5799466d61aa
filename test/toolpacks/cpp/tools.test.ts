import { describe, expect, test } from 'vitest';
import { sandbox } from '../../support/index.ts';
import { lacks } from '../../support/programs.ts';
import { toolsOf } from '../client.ts';

const CMAKE = `cmake_minimum_required(VERSION 3.25)
project(demo CXX)
add_executable(demo main.cpp)
enable_testing()
add_test(NAME calm COMMAND demo)
add_test(NAME crash COMMAND demo now)
`;
const CRASHES = `int read(const int *from) {
  int offset = 42;
  return *from + offset;
}
int main(int count, char **) { return count > 1 ? read(nullptr) : 0; }
`;
const build_dir = 'out';

describe.skipIf(lacks('cmake', 'make', 'g++', 'gdb', 'clang-tidy', 'clang-format', 'cppcheck'))(
  'with a toolchain',
  () => {
    test('from a CMake error, through compile and link errors, to the line of a crash', async () => {
      const box = sandbox({ 'CMakeLists.txt': CMAKE });
      const call = await toolsOf(box, 'cpp');
      const firstOf = async (tool, input) => (await call(tool, input)).diagnostics[0];
      const configure = { source_dir: box.root, build_dir, toolchain: 'gcc' };

      const { toolchains, lint } = await call('toolchains_list');
      expect(toolchains).toContainEqual({ name: 'gcc', version: expect.stringMatching(/^\d+\./) });
      expect(lint.cppcheck).toMatch(/^\d+\./);

      expect(await firstOf('cmake_configure', configure)).toMatchObject({ file: 'CMakeLists.txt', line: 3 });
      box.write({ 'main.cpp': 'int main() {\n  return missing;\n}\n' });
      expect(await call('cmake_configure', configure)).toMatchObject({ exitCode: 0, diagnostics: [] });
      expect(await firstOf('cmake_build', { build_dir })).toMatchObject({ file: 'main.cpp', line: 2, column: 10 });
      box.write({ 'main.cpp': 'int elsewhere();\nint main() {\n  return elsewhere();\n}\n' });
      expect(await firstOf('cmake_build', { build_dir })).toMatchObject({ file: 'main.cpp', line: 3 });
      box.write({ 'main.cpp': CRASHES });
      expect(await call('cmake_build', { build_dir, target: 'demo' })).toMatchObject({ exitCode: 0 });

      expect((await firstOf('ctest_run', { build_dir })).message).toBe('crash (SEGFAULT)');
      expect((await call('ctest_run', { build_dir, test_filter: 'calm' })).exitCode).toBe(0);
      expect((await call('ctest_run', { build_dir, test_filter: 'no such test' })).exitCode).not.toBe(0);

      const binary = 'out/demo';
      expect(await call('run_binary', { binary, args: ['now'] })).toMatchObject({ exitCode: null, timedOut: false });
      const crash = await call('debug_batch', { binary, args: ['now'] });
      expect(crash).toMatchObject({ signal: 'SIGSEGV', output: expect.stringContaining('offset = 42') });
      expect(crash.frames).toEqual([
        { function: 'read', file: box.path('main.cpp'), line: 3 },
        { function: 'main', file: box.path('main.cpp'), line: 5 },
      ]);
      expect(await call('debug_batch', { binary })).toMatchObject({ exitCode: 0, signal: null });

      for (const tool of ['clang-tidy', 'cppcheck']) {
        const result = await call('lint_run', { source_dir: '.', build_dir, tool });
        expect(result).toMatchObject({ tool, files_checked: 1, error_count: result.diagnostics.length });
        expect(result.diagnostics[0]).toMatchObject({
          file: 'main.cpp',
          line: 3,
          message: expect.stringMatching(/null/i),
        });
        expect((await box.lemnos('cpp', 'lint-run', '.', build_dir, '--tool', tool)).exitCode).toBe(1);
      }
    });

    test('checking the format changes nothing; applying it does', async () => {
      const box = sandbox({ '-a.cpp': 'int  x;\n' });
      const call = await toolsOf(box, 'cpp');
      const files = ['-a.cpp'];
      expect(await call('format_run', { files })).toMatchObject({
        exitCode: 1,
        diagnostics: [{ file: '-a.cpp', line: 1 }],
      });
      expect(box.read('-a.cpp')).toBe('int  x;\n');
      await call('format_run', { files, mode: 'apply' });
      expect(box.read('-a.cpp')).toBe('int x;\n');
    });
  },
);

test('output is bounded without losing an error in its middle, and a hang is ended', async () => {
  const call = await toolsOf(sandbox(), 'cpp');
  const run = (script, rest) => call('run_binary', { binary: process.execPath, args: ['-e', script], ...rest });
  const flood = await run(
    'const noise = "noise\\n".repeat(50000); console.log(noise + "a.cpp:7:1: error: bad\\n" + noise)',
  );
  expect(flood.output.length).toBeLessThan(17_000);
  expect(flood.diagnostics).toMatchObject([{ file: 'a.cpp', line: 7 }]);
  expect(await run('setInterval(() => {}, 1000)', { timeout_s: 0.2 })).toMatchObject({
    timedOut: true,
    exitCode: null,
  });
});

test('what is missing is named, with the next step', async () => {
  const box = sandbox({ 'a.cpp': '' });
  box.env.PATH = box.home;
  const call = await toolsOf(box, 'cpp');
  const errorOf = async (tool, input) => (await call(tool, input)).error;
  expect(await call('toolchains_list')).toMatchObject({ toolchains: [], lint: { cppcheck: null } });
  expect(await errorOf('format_run', { files: ['a.cpp'] })).toMatch(/^clang-format was not found. Install it/);
  expect(await errorOf('cmake_configure', { source_dir: '.', build_dir, toolchain: 'msvc' })).toMatch(
    /msvc .* not installed/,
  );
  expect(await errorOf('cmake_build', { build_dir })).toMatch(/Run cmake_configure first/);
  expect(await errorOf('lint_run', { source_dir: '.' })).toMatch(/needs a build_dir/);
  expect(await errorOf('run_binary', { binary: 'gone' })).toMatch(/There is no file .*gone/);
  expect(await errorOf('run_binary', { binary: 'a.cpp' })).toMatch(/Check that it is executable/);
});
