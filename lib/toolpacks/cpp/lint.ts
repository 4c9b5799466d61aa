import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import type { Command } from '../../base/processes.ts';
import { type Caller, existing } from '../tool-call.ts';
import { isBuildFolder } from './cmake.ts';
import { type Limits, runAndDiagnose, type ToolResult } from './run.ts';
import { type ToolchainName, useToolchain } from './toolchains.ts';

interface LintRequest extends Limits {
  source_dir: string;
  build_dir?: string;
  tool: 'clang-tidy' | 'cppcheck';
  files?: string[];
  extra_args: string[];
}

export interface LintResult extends ToolResult {
  tool: string;
  files_checked: number;
  /** The number of findings, of any severity. */
  error_count: number;
}

interface Linter {
  command: Command;
  /** Whether the linter can check a file that was found, rather than named by the caller. */
  covers(file: string): boolean;
}

export async function lint(request: LintRequest, caller: Caller): Promise<LintResult> {
  const source = existing('folder', request.source_dir, caller);
  const { command, covers } = request.tool === 'cppcheck' ? cppcheck(source) : clangTidy(request.build_dir, caller);
  const files =
    request.files?.map((file) => existing('file', resolve(source, file), caller)) ?? sourceFiles(source).filter(covers);
  if (files.length === 0) {
    throw new UsageError('no-sources', `${source} has no C or C++ file to check. Check the folder, or name the files.`);
  }
  const result = await runAndDiagnose([...command, ...files, ...request.extra_args], caller, request, { cwd: source });
  return { tool: request.tool, files_checked: files.length, error_count: result.diagnosticCount, ...result };
}

export async function format(
  request: Limits & { files: string[]; mode: 'check' | 'apply'; style: string; toolchain?: ToolchainName },
  caller: Caller,
): Promise<ToolResult> {
  const files = request.files.map((file) => existing('file', file, caller));
  const { env } = await useToolchain(request.toolchain, caller);
  const mode = request.mode === 'apply' ? ['-i'] : ['--dry-run', '--Werror'];
  return runAndDiagnose(['clang-format', `--style=${request.style}`, ...mode, ...files], caller, request, { env });
}

function cppcheck(source: string): Linter {
  const checks = ['--enable=warning,style,performance,portability', '--inline-suppr', '--library=googletest'];
  const includes = existsSync(join(source, 'include')) ? ['-I', join(source, 'include')] : [];
  return { command: ['cppcheck', '--quiet', '--template=gcc', ...checks, ...includes], covers: () => true };
}

function clangTidy(buildFolder: string | undefined, caller: Caller): Linter {
  const database = buildFolder && resolve(caller.directory, buildFolder, 'compile_commands.json');
  if (!database || !existsSync(database)) {
    const message = 'clang-tidy needs a build_dir that holds compile_commands.json. Run cmake_configure to make one.';
    throw new UsageError('not-configured', message);
  }
  const entries: { directory: string; file: string }[] = JSON.parse(readFileSync(database, 'utf8'));
  const compiled = new Set(entries.map(({ directory, file }) => resolve(directory, file)));
  return { command: ['clang-tidy', '--quiet', '-p', database], covers: (file) => compiled.has(file) };
}

function sourceFiles(folder: string): string[] {
  return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (!entry.isDirectory()) return /\.(c|cc|cpp|cxx)$/i.test(entry.name) ? [path] : [];
    return entry.name.startsWith('.') || isBuildFolder(path) ? [] : sourceFiles(path);
  });
}
