import { delimiter, join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { type Command, runProgram } from '../../base/processes.ts';
import type { Caller } from '../tool-call.ts';

export const TOOLCHAIN_NAMES = ['gcc', 'clang', 'msvc', 'clang64', 'mingw64', 'ucrt64'] as const;
export type ToolchainName = (typeof TOOLCHAIN_NAMES)[number];

export interface Toolchain {
  /** A command that prints the toolchain's version, if it is installed. */
  probe: Command;
  cmakeArgs: string[];
  env?: { PATH: string };
}

const VSWHERE = join(process.env['ProgramFiles(x86)'] ?? '', 'Microsoft Visual Studio/Installer/vswhere.exe');
const MSVC_COMPONENT = 'Microsoft.VisualStudio.Component.VC.Tools.x86.x64';

const TOOLCHAINS: Record<ToolchainName, Toolchain> = {
  gcc: compilers('gcc', 'g++'),
  clang: compilers('clang', 'clang++'),
  // CMake's default generator on Windows finds the compiler by itself.
  msvc: {
    probe: [VSWHERE, '-latest', '-products', '*', '-requires', MSVC_COMPONENT, '-property', 'installationVersion'],
    cmakeArgs: [],
  },
  clang64: msys2('clang64', 'clang', 'clang++'),
  mingw64: msys2('mingw64', 'gcc', 'g++'),
  ucrt64: msys2('ucrt64', 'gcc', 'g++'),
};

function compilers(c: string, cxx: string): Toolchain {
  return { probe: [cxx, '--version'], cmakeArgs: [`-DCMAKE_C_COMPILER=${c}`, `-DCMAKE_CXX_COMPILER=${cxx}`] };
}

function msys2(environment: string, c: string, cxx: string): Toolchain {
  const bin = join(process.env.MSYS2_ROOT ?? 'C:/msys64', environment, 'bin');
  return {
    probe: [join(bin, cxx), '--version'],
    cmakeArgs: ['-GNinja', ...compilers(c, cxx).cmakeArgs],
    env: { PATH: `${bin}${delimiter}${process.env.PATH}` },
  };
}

/** The settings of the named toolchain. Without a name, the system and CMake choose one. */
export async function useToolchain(name: ToolchainName | undefined, caller: Caller): Promise<Omit<Toolchain, 'probe'>> {
  if (!name) return { cmakeArgs: [] };
  if (await versionOf(TOOLCHAINS[name].probe, caller)) return TOOLCHAINS[name];
  const others = (await installedToolchains(caller)).map((toolchain) => toolchain.name).join(', ');
  throw new UsageError('no-toolchain', `The ${name} toolchain is not installed. Installed: ${others || 'none'}.`);
}

export interface Installed {
  toolchains: { name: ToolchainName; version: string }[];
  /** Each program's version, or null where it is missing. */
  build: Record<string, string | null>;
  lint: Record<string, string | null>;
}

export async function listInstalled(caller: Caller): Promise<Installed> {
  const versions = async (...programs: string[]) =>
    Object.fromEntries(
      await Promise.all(programs.map(async (name) => [name, await versionOf([name, '--version'], caller)] as const)),
    );
  return {
    toolchains: await installedToolchains(caller),
    build: await versions('cmake', 'ninja', 'gdb'),
    lint: await versions('clang-tidy', 'clang-format', 'cppcheck'),
  };
}

async function installedToolchains(caller: Caller): Promise<Installed['toolchains']> {
  const versions = await Promise.all(TOOLCHAIN_NAMES.map((name) => versionOf(TOOLCHAINS[name].probe, caller)));
  return TOOLCHAIN_NAMES.flatMap((name, index) => (versions[index] ? { name, version: versions[index] } : []));
}

async function versionOf(probe: Command, { directory, signal }: Caller): Promise<string | null> {
  const { stdout } = await runProgram(probe, { cwd: directory, signal, timeoutMs: 30_000 });
  return /\d+(?:\.\d+)+/.exec(stdout)?.[0] ?? null;
}
