import { expect, test } from 'vitest';
import { formatDiagnostic, mostImportant, parseDiagnostics } from '../../lib/repo/diagnostics.ts';

const ROOT = '/home/me/my projét';
const read = (output) => parseDiagnostics(output, ROOT).map(formatDiagnostic);

test('a compiler error becomes fields, with its path relative to the project', () => {
  const output = `${ROOT}/src/a.cpp: In function ‘int f()’:\n${ROOT}/src/a.cpp:3:7: error: ‘x’ was not declared\n    3 |  x;`;
  expect(parseDiagnostics(output, ROOT)).toEqual([
    { file: 'src/a.cpp', line: 3, column: 7, severity: 'error', message: '‘x’ was not declared' },
  ]);
});

test.each([
  ['a.cpp:1:10: fatal error: b.h: No such file', 'a.cpp:1:10: error: b.h: No such file'],
  ['/usr/include/x.h:4:2: warning: unused [-Wunused]', '/usr/include/x.h:4:2: warning: unused [-Wunused]'],
  ['C:/p/a.cpp:2:1: error: expected ;', 'C:/p/a.cpp:2:1: error: expected ;'],
  ['a.cpp:7:28:   required from here', 'a.cpp:7:28: note: required from here'],
  [
    "C:\\p\\a.cpp(12,5): error C2065: 'x': undeclared [C:\\p\\a.vcxproj]",
    "C:\\p\\a.cpp:12:5: error: C2065: 'x': undeclared",
  ],
  ['a.obj : error LNK2019: unresolved external symbol g', 'a.obj: error: LNK2019: unresolved external symbol g'],
  [`${ROOT}/a.cpp:9: undefined reference to \`g()'`, "a.cpp:9: error: undefined reference to `g()'"],
  ["/usr/bin/ld: a.cpp:9:(.text+0x1): undefined reference to `g'", "a.cpp:9: error: undefined reference to `g'"],
  ["a.cpp:(.text+0x10): undefined reference to `n::g()'", "a.cpp: error: undefined reference to `n::g()'"],
  ['/usr/bin/ld: cannot find -lnope: No such file', 'error: cannot find -lnope: No such file'],
  ['ld.lld: error: undefined symbol: g()', 'error: undefined symbol: g()'],
  ['CMake Error: The source directory is missing.', 'error: The source directory is missing.'],
  ["a.out: a.cpp:13: int main(int, char**): Assertion `c==5' failed.", "a.cpp:13: error: Assertion `c==5' failed"],
  ['a.cpp:4:9: runtime error: signed integer overflow', 'a.cpp:4:9: error: signed integer overflow'],
  [
    `SUMMARY: AddressSanitizer: heap-buffer-overflow ${ROOT}/a.cpp:11 in main`,
    'a.cpp:11: error: AddressSanitizer: heap-buffer-overflow',
  ],
  ['\t  3 - Version.Parses (SEGFAULT)', 'error: Version.Parses (SEGFAULT)'],
])('reads %s', (line, expected) => {
  expect(read(line)).toEqual([expected]);
});

test('CMake and GoogleTest messages go on over several lines', () => {
  const output = `CMake Error at tests/CMakeLists.txt:4 (add_executable):
  Cannot find source file:

    gone.cpp

-- Configuring incomplete
[ RUN      ] Sum.Adds
${ROOT}/tests/sum.cpp:8: Failure
Expected equality of these values:
  sum(1, 2)
    Which is: 4
  3
unknown file: Failure
C++ exception with description "boom" thrown in the test body.
[  FAILED  ] Sum.Adds (0 ms)`;
  expect(read(output)).toEqual([
    'tests/CMakeLists.txt:4: error: Cannot find source file: gone.cpp',
    'tests/sum.cpp:8: error: Expected equality of these values: sum(1, 2) Which is: 4 3',
    'error: C++ exception with description "boom" thrown in the test body.',
  ]);
});

test('colours, CRLF and repeats make no difference', () => {
  const line = '\u001b[1ma.h:1:2: \u001b[31merror: \u001b[0mbad\r\n';
  expect(read(line + line)).toEqual(['a.h:1:2: error: bad']);
});

test('ordinary output holds no diagnostic', () => {
  const output =
    '[ 50%] Building CXX object error.o\n12:30:01 started\n1/5 Test #1: A.B ... Passed\nmake: *** [Makefile:9: all] Error 2';
  expect(read(output)).toEqual([]);
});

test('a flood of warnings hides no error', () => {
  const warnings = Array.from({ length: 100 }, (_, line) => `a.cpp:${line + 1}:1: warning: unused\n`).join('');
  const listed = mostImportant(parseDiagnostics(`${warnings}b.cpp:1:1: error: bad`, ROOT));
  expect(listed).toHaveLength(30);
  expect(listed[0].file).toBe('b.cpp');
});
