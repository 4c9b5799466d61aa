import { isAbsolute } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { cleanText, portablePath } from '../base/files.ts';
import type { RunOptions } from '../base/processes.ts';
import { oneLine, truncate } from '../base/text.ts';

/** One finding of a compiler, linker, linter, build system or test runner. */
export interface Diagnostic {
  file?: string;
  line?: number;
  column?: number;
  severity: 'error' | 'warning' | 'note';
  message: string;
}

interface Format {
  /** Its named groups are the fields of a diagnostic. */
  pattern: RegExp;
  severity?: Diagnostic['severity'];
  /** Where the message goes on below: the first line that is no longer part of it. */
  until?: RegExp;
}

const MAX_PARSED_CHARS = 4_000_000;
const MAX_LINE_CHARS = 2000;
const MAX_MESSAGE_LINES = 20;
const MAX_MESSAGE_CHARS = 600;
const MAX_LISTED = 30;

const PLACE = String.raw`(?<file>(?:[A-Za-z]:)?[^:\s][^:]*):(?<line>\d+)(?::(?<column>\d+))?`;
const MSVC_PLACE = String.raw`\s*(?<file>\S.*?)\((?<line>\d+)(?:,(?<column>\d+))?\) ?`;
const SEVERITY = '(?:fatal |runtime )?(?<severity>error|warning)';
const LINKER = String.raw`(?:.*[/\\])?ld(?:\.\w+)?: `;
const LINK_ERROR = '(?<message>(?:undefined reference|multiple definition) .*)';
const whole = (source: string) => new RegExp(`^${source}$`);

/** The first that matches a line is taken. */
const FORMATS: Format[] = [
  // GCC, Clang, clang-tidy, clang-format, cppcheck, Doxygen and the undefined-behaviour sanitizer
  { pattern: whole(`${PLACE}: ${SEVERITY}: (?<message>.*)`) },
  // An error inside a library's template names the caller's line only here.
  { pattern: whole(`${PLACE}: +(?:note: )?(?<message>required from here|.* requested here)`), severity: 'note' },
  { pattern: whole(String.raw`${MSVC_PLACE}: ${SEVERITY}:? (?<message>.*?)(?: \[[^[]*\.vcxproj\])?`) },
  // Linkers, which know the line only with debug information
  { pattern: whole(String.raw`(?:${LINKER})?${PLACE}(?::\(.*?\))?: ${LINK_ERROR}`) },
  { pattern: whole(String.raw`(?:${LINKER})?(?:.*\.o:)?(?<file>[^:]+):\(.*?\): ${LINK_ERROR}`) },
  { pattern: whole(`${LINKER}(?:error: )?(?<message>(?:cannot find|undefined symbol|duplicate symbol).*)`) },
  { pattern: /^(?<file>\S.*?) : (?:fatal )?error (?<message>LNK\d+: .*)$/ },
  // CMake
  { pattern: whole(String.raw`CMake (?<severity>Error|Warning)(?: \(dev\))? at ${PLACE}(?: \(\w+\))?:`), until: /^\S/ },
  { pattern: /^CMake (?<severity>Error|Warning)(?: in (?<file>.+?))?:(?<message>.*)$/, until: /^\S/ },
  // GoogleTest, assert(), the address sanitizer, and tests that died without a word
  { pattern: whole(`${PLACE}: Failure`), until: /^\[[ A-Z=-]{10}\]|: Failure$/ },
  { pattern: /^unknown file: Failure$/, until: /^\[[ A-Z=-]{10}\]/ },
  { pattern: whole(`[^:]+: ${PLACE}: .*(?<message>Assertion .* failed).`) },
  { pattern: whole(String.raw`SUMMARY: (?<message>(?:Address|Thread|Memory)Sanitizer: [\w-]+) ${PLACE} in .*`) },
  { pattern: /^SUMMARY: (?<message>(?:Address|Leak|Thread|Memory)Sanitizer: .*)$/ },
  { pattern: /^\s+\d+ - (?<message>.+ \((?:Failed|Timeout|Not Run|Subprocess \w+|[A-Z_]+)\))/ },
];

/** Listens to a running program, so as to find diagnostics also in the part of its output that is not kept. */
export function watchForDiagnostics(root: string): Required<Pick<RunOptions, 'onOutput'>> & { found(): Diagnostic[] } {
  // Kept apart, so that neither stream cuts into a line of the other.
  const printed = { stdout: '', stderr: '' };
  return {
    onOutput(chunk, stream) {
      if (printed[stream].length < MAX_PARSED_CHARS) printed[stream] += chunk;
    },
    found: () => parseDiagnostics(`${printed.stdout}\n${printed.stderr}`, root),
  };
}

/** The distinct findings in a tool's output, in order. Files under `root` are named relative to it. */
export function parseDiagnostics(output: string, root: string): Diagnostic[] {
  const lines = cleanText(stripVTControlCharacters(output))
    .split('\n')
    .map((line) => line.slice(0, MAX_LINE_CHARS));
  const found = lines.flatMap((_, index) => diagnosticAt(lines, index, root) ?? []);
  return [...new Map(found.map((diagnostic) => [formatDiagnostic(diagnostic), diagnostic])).values()];
}

/** As many as are worth reading. Warnings give way, so that a flood of them hides no error. */
export function mostImportant(diagnostics: Diagnostic[]): Diagnostic[] {
  const isWarning = ({ severity }: Diagnostic) => Number(severity === 'warning');
  return [...diagnostics].sort((a, b) => isWarning(a) - isWarning(b)).slice(0, MAX_LISTED);
}

/** `src/a.cpp:3:7: error: …` */
export function formatDiagnostic({ file, line, column, severity, message }: Diagnostic): string {
  const place = [file, line, column].filter(Boolean).join(':');
  return [place, severity, message].filter(Boolean).join(': ');
}

function diagnosticAt(lines: string[], index: number, root: string): Diagnostic | undefined {
  for (const { pattern, severity = 'error', until } of FORMATS) {
    const match = pattern.exec(lines[index] ?? '');
    if (!match) continue;
    const { file, line, column, message, severity: named } = match.groups ?? {};
    const below = until ? linesUntil(until, lines.slice(index + 1, index + 1 + MAX_MESSAGE_LINES)) : [];
    return {
      ...(file && { file: shortPath(file, root) }),
      ...(line && { line: Number(line) }),
      ...(column && { column: Number(column) }),
      severity: named?.toLowerCase() === 'warning' ? 'warning' : severity,
      message: truncate(oneLine([message, ...below].join(' ')), MAX_MESSAGE_CHARS),
    };
  }
  return undefined;
}

function linesUntil(end: RegExp, lines: string[]): string[] {
  const count = lines.findIndex((line) => end.test(line));
  return count < 0 ? lines : lines.slice(0, count);
}

function shortPath(file: string, root: string): string {
  const inside = portablePath(root, file);
  return isAbsolute(file) && !inside.startsWith('../') ? inside : file;
}
