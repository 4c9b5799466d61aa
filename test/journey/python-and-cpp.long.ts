import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { execaSync } from 'execa';
import { testJourneys } from './journey.ts';

const PROJECTS = {
  'a Python project with its own venv, and no git identity': {
    folder: '.',
    files: {
      '.gitignore': '.venv\n__pycache__\n',
      'src/shop/__init__.py': '',
      'tests/test_shop.py':
        'import unittest, shop, only_in_venv\nclass Shop(unittest.TestCase):\n  def test(self): self.assertIn(__file__.split("/tests/")[0], shop.__file__)\n',
    },
    write: { 'docs/{ticket}.md': 'How it works.\n' },
    prepare(box) {
      const run = (...command) =>
        execaSync(command[0], command.slice(1), { cwd: box.root, env: box.env, extendEnv: false });
      run('python3', '-m', 'venv', '--without-pip', '.venv');
      const packages = run('.venv/bin/python', '-c', 'import sysconfig; print(sysconfig.get_path("purelib"))').stdout;
      writeFileSync(join(packages, 'only_in_venv.py'), '');
      // As `pip install --editable .` does.
      writeFileSync(join(packages, 'shop.pth'), box.path('src'));
      rmSync(join(box.home, '.gitconfig'));
    },
    level: 'checked',
    untouched: [],
  },
  'a C++ project with plain CMake': {
    folder: '.',
    files: {
      'CMakeLists.txt': `cmake_minimum_required(VERSION 3.20)
project(shop CXX)
enable_testing()
file(GLOB tests CONFIGURE_DEPENDS tests/*.cpp)
foreach(file \${tests})
  get_filename_component(name \${file} NAME_WE)
  add_executable(\${name} \${file})
  add_test(\${name} \${name})
endforeach()
`,
      'tests/shop_test.cpp': 'int main() {}\n',
    },
    write: {
      'src/{ticket}.hpp': 'inline int value() { return 2; }\n',
      'tests/{ticket}_test.cpp': '#include "../src/{ticket}.hpp"\nint main() { return value() != 2; }\n',
    },
    prepare() {},
    level: 'proven',
    untouched: [],
  },
};

testJourneys(PROJECTS, 'python3', 'cmake', 'g++');
