import * as z from 'zod';
import { plural, table } from '../base/text.ts';
import { formatDiagnostic } from '../repo/diagnostics.ts';
import { debugBinary, runBinary } from '../toolpacks/cpp/binaries.ts';
import { build, configure, runTests } from '../toolpacks/cpp/cmake.ts';
import { format, lint } from '../toolpacks/cpp/lint.ts';
import type { ToolResult } from '../toolpacks/cpp/run.ts';
import { listInstalled, TOOLCHAIN_NAMES } from '../toolpacks/cpp/toolchains.ts';
import { defineOperation, type Operation } from './operation.ts';
import { launch, path, timeout, words } from './program-inputs.ts';

const toolchain = z.enum(TOOLCHAIN_NAMES).optional().describe("the system's default when left out");
const source_dir = path("the project's folder");
const buildInputs = { build_dir: path('the CMake build folder'), toolchain, timeout_s: timeout(900, 3600) };

function present({ exitCode, timedOut, durationMs, output, diagnostics, diagnosticCount }: ToolResult): string {
  const ending = timedOut ? 'Timed out' : exitCode === null ? 'Ended by a signal' : `Exit code ${exitCode}`;
  const summary = `${ending} after ${(durationMs / 1000).toFixed(1)} s, with ${plural(diagnosticCount, 'diagnostic')}.`;
  return [output.trimEnd(), summary, ...diagnostics.map(formatDiagnostic)].filter(Boolean).join('\n');
}

const exitCode = (result: ToolResult) => (result.exitCode === 0 && !result.timedOut ? 0 : 1);

const tools: Operation[] = [
  defineOperation({
    name: 'toolchains_list',
    command: 'cpp toolchains-list',
    description: 'List the installed C++ toolchains, build tools and linters, with their versions.',
    input: z.object({}),
    handler: (_, context) => listInstalled(context),
    present: (installed) =>
      table([
        ...installed.toolchains.map(({ name, version }) => [name, version]),
        ...Object.entries({ ...installed.build, ...installed.lint }).map(([name, version]) => [
          name,
          version ?? 'missing',
        ]),
      ]),
  }),
  defineOperation({
    name: 'cmake_configure',
    command: 'cpp cmake-configure',
    description: 'Configure a CMake project, and write its compile_commands.json.',
    input: z.object({
      source_dir,
      ...buildInputs,
      build_type: z.string().min(1).default('Debug').describe('the CMake build type'),
      extra_args: words('more arguments for cmake, such as -DENABLE_SANITIZER=ON'),
    }),
    positional: ['source_dir', 'build_dir'],
    handler: configure,
    present,
    exitCode,
  }),
  defineOperation({
    name: 'cmake_build',
    command: 'cpp cmake-build',
    description: 'Build a configured project. Compiler and linker errors come back as file, line and message.',
    input: z.object({ ...buildInputs, target: z.string().optional().describe('one target instead of all') }),
    positional: ['build_dir'],
    handler: build,
    present,
    exitCode,
  }),
  defineOperation({
    name: 'ctest_run',
    command: 'cpp ctest-run',
    description: 'Run the tests as last built. Failures come back as file, line and message.',
    input: z.object({
      ...buildInputs,
      test_filter: z.string().optional().describe('a regular expression for the names of the tests'),
      extra_args: words('more arguments for ctest'),
    }),
    positional: ['build_dir'],
    handler: runTests,
    present,
    exitCode,
  }),
  defineOperation({
    name: 'run_binary',
    command: 'cpp run-binary',
    description: 'Run a built program, with no shell and no input.',
    input: z.object({ ...launch, timeout_s: timeout(60, 600) }),
    positional: ['binary', 'args...'],
    handler: runBinary,
    present,
    exitCode,
  }),
  defineOperation({
    name: 'debug_batch',
    command: 'cpp debug-batch',
    description: 'Run a program under gdb. By default, show the backtrace and local variables where it crashes.',
    input: z.object({
      ...launch,
      gdb_commands: words('what gdb does, in order').default(['run', 'bt', 'info locals']),
      timeout_s: timeout(120, 600),
    }),
    positional: ['binary', 'args...'],
    handler: debugBinary,
    present,
    exitCode,
  }),
  defineOperation({
    name: 'lint_run',
    command: 'cpp lint-run',
    description: 'Check sources with clang-tidy or cppcheck. Any finding is a failure.',
    input: z.object({
      source_dir,
      build_dir: path('the CMake build folder, which clang-tidy needs').optional(),
      tool: z.enum(['clang-tidy', 'cppcheck']).default('clang-tidy'),
      files: z.array(z.string()).optional().describe('relative to source_dir; all sources when left out'),
      extra_args: words('more arguments for the tool'),
      timeout_s: timeout(600, 1800),
    }),
    positional: ['source_dir', 'build_dir'],
    handler: lint,
    present,
    exitCode: (result) => (result.diagnosticCount > 0 ? 1 : exitCode(result)),
  }),
  defineOperation({
    name: 'format_run',
    command: 'cpp format-run',
    description: 'Check or apply formatting with clang-format.',
    input: z.object({
      files: z.array(z.string()).min(1).describe('the files to format'),
      mode: z.enum(['check', 'apply']).default('check'),
      style: z.string().default('file').describe('a clang-format style; "file" reads .clang-format'),
      toolchain,
      timeout_s: timeout(60, 600),
    }),
    positional: ['files...'],
    handler: format,
    present,
    exitCode,
  }),
];

export const operations = tools.map((tool) => ({ ...tool, exitCodeIsError: tool.exitCode !== undefined }));
