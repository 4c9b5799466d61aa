import { existsSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { join, resolve } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import { type Caller, existing } from '../tool-call.ts';
import { type Limits, runAndDiagnose, type ToolResult } from './run.ts';
import { type ToolchainName, useToolchain } from './toolchains.ts';

interface BuildRequest extends Limits {
  build_dir: string;
  toolchain?: ToolchainName;
}

export async function configure(
  request: BuildRequest & { source_dir: string; build_type: string; extra_args: string[] },
  caller: Caller,
): Promise<ToolResult> {
  const source = existing('folder', request.source_dir, caller);
  const { cmakeArgs, env } = await useToolchain(request.toolchain, caller);
  const folders = ['-S', source, '-B', resolve(caller.directory, request.build_dir)];
  const settings = [`-DCMAKE_BUILD_TYPE=${request.build_type}`, '-DCMAKE_EXPORT_COMPILE_COMMANDS=ON', ...cmakeArgs];
  const args = [...folders, ...settings, '--no-warn-unused-cli', ...request.extra_args];
  return runAndDiagnose(['cmake', ...args], caller, request, { env });
}

export async function build(request: BuildRequest & { target?: string }, caller: Caller): Promise<ToolResult> {
  const { folder, configuration } = configuredBuild(request.build_dir, caller);
  const { env } = await useToolchain(request.toolchain, caller);
  const args = ['--build', folder, '--config', configuration, '--parallel', String(availableParallelism())];
  if (request.target) args.push('--target', request.target);
  return runAndDiagnose(['cmake', ...args], caller, request, { env });
}

export async function runTests(
  request: BuildRequest & { test_filter?: string; extra_args: string[] },
  caller: Caller,
): Promise<ToolResult> {
  const { folder, configuration } = configuredBuild(request.build_dir, caller);
  const { env } = await useToolchain(request.toolchain, caller);
  // Without --no-tests=error, a filter that matches nothing would pass.
  const args = ['--test-dir', folder, '--build-config', configuration, '--output-on-failure', '--no-tests=error'];
  if (request.test_filter) args.push('--tests-regex', request.test_filter);
  return runAndDiagnose(['ctest', ...args, ...request.extra_args], caller, request, { env });
}

export function isBuildFolder(folder: string): boolean {
  return existsSync(join(folder, 'CMakeCache.txt'));
}

function configuredBuild(path: string, caller: Caller): { folder: string; configuration: string } {
  const folder = resolve(caller.directory, path);
  const cache = readText(join(folder, 'CMakeCache.txt'));
  if (cache === undefined) {
    throw new UsageError('not-configured', `${folder} is not a CMake build folder. Run cmake_configure first.`);
  }
  // Visual Studio and Xcode need to be told again at each build.
  return { folder, configuration: /^CMAKE_BUILD_TYPE:\w+=(.+)$/m.exec(cache)?.[1] ?? 'Debug' };
}
