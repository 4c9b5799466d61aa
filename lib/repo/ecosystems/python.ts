import { join, normalize, posix, relative } from 'node:path';
import { parse } from 'smol-toml';
import { globSync } from 'tinyglobby';
import { listFolder } from '../../base/files.ts';
import { shellWord } from '../../base/text.ts';
import { type Candidate, type Ecosystem, has, read, upToRepository } from './ecosystem.ts';

interface Pyproject {
  project?: { 'optional-dependencies'?: Record<string, unknown> };
  'dependency-groups'?: Record<string, unknown>;
  tool?: {
    mypy?: Record<string, unknown>;
    uv?: { 'default-groups'?: string | string[] };
    hatch?: { build?: { hooks?: { vcs?: { 'version-file'?: string } } } };
    setuptools_scm?: { version_file?: string; write_to?: string };
  };
}

const TOOLS = ['pytest', 'ruff', 'flake8', 'mypy', 'pyright'];
const SETTINGS = ['pyproject.toml', 'setup.cfg'];
const REQUIREMENTS = ['requirements.txt', 'requirements-dev.txt'];
/** Windows keeps a venv's programs in Scripts. */
const VENV_PYTHONS = ['.venv/bin/python', '.venv/Scripts/python.exe'];

export const python: Ecosystem = {
  manifest: /^(?:pyproject\.toml|setup\.(?:py|cfg)|requirements.*\.txt|tox\.ini|pytest\.ini|manage\.py)$/,
  detect(folder) {
    const requirements = listFolder(folder).filter((file) => /requirements.*\.txt$/.test(file));
    const uncommented = (...files: string[]) => read(folder, ...files).replace(/(?:^|\s)#.*/g, '');
    const [declared, ofTox] = [uncommented(...SETTINGS, 'setup.py', ...requirements), uncommented('tox.ini')];
    const text = `${declared}\n${ofTox}`;
    const uses = (tool: string, ...files: string[]) =>
      names(text, tool) || new RegExp(`^\\[(?:tool[.:])?${tool}[\\].]`, 'm').test(text) || has(folder, ...files);
    const program = pythonCommand(folder);
    const module = (line: string, leftOut?: string) => ({ command: `${program} -m ${line}`, leftOut });
    const linter = (tool: string, options: string) =>
      module(
        `${tool}${options}`,
        names(ofTox, tool) && !names(declared, tool) ? `only tox installs ${tool}` : undefined,
      );

    const tests = testCommands(folder, uses('pytest', 'pytest.ini', 'conftest.py')).map((line) => ({
      command: `${program} ${line}`,
    }));
    const hasTox = /^\[(?:testenv|tool\.tox)/m.test(text) || has(folder, 'tox.toml');
    // Where tox starts the tests in a way of its own, plain unittest would miss their settings.
    const needsTox = hasTox && !/unittest/.test(text) && tests.every(({ command }) => command.includes('-m unittest'));
    const candidates: (Candidate | false)[] = [
      // A project's own settings may turn fixing on.
      uses('ruff', 'ruff.toml', '.ruff.toml') && linter('ruff', ' check . --no-fix'),
      names(text, 'flake8') && linter('flake8', ' --extend-exclude .venv'),
      uses('mypy', 'mypy.ini', '.mypy.ini') && linter('mypy', mypyNamesFiles(folder) ? '' : ' .'),
      uses('pyright', 'pyrightconfig.json') &&
        module(
          'pyright',
          names(declared, 'pyright') ? undefined : 'pyright is set up, but is not among the dependencies',
        ),
      ...(needsTox ? [] : tests),
      hasTox &&
        module('tox -e py', needsTox ? undefined : 'the tests are run directly, without the environments of tox'),
    ];
    return candidates.filter((candidate) => candidate !== false);
  },
};

/** Whether the text names a package, as against one that begins alike. A plugin of pytest brings pytest with it. */
function names(text: string, tool: string): boolean {
  return new RegExp(`(?<![\\w.:/-])(?<!^\\[)${tool}${tool === 'pytest' ? '\\b' : '(?![\\w.-])'}`, 'm').test(text);
}

function mypyNamesFiles(folder: string): boolean {
  const section = /^\[mypy\]\n(?:(?!\[).*\n?)*/m.exec(read(folder, 'mypy.ini', '.mypy.ini', 'setup.cfg'))?.[0] ?? '';
  const settings = pyproject(folder).tool?.mypy ?? {};
  return ['files', 'packages', 'modules'].some((key) => key in settings || new RegExp(`^${key} *=`, 'm').test(section));
}

function testCommands(folder: string, usesPytest: boolean): string[] {
  if (usesPytest) return ['-m pytest'];
  if (has(folder, 'manage.py')) return ['manage.py test'];
  const files = globSync(['test*.py', '{tests,test}/**/{test*,*_test,conftest}.py'], { cwd: folder, deep: 4 }).sort();
  const needsPytest = (file: string) =>
    file.endsWith('conftest.py') || /^(?:import pytest|(?:async )?def test_)/m.test(read(folder, file));
  if (files.some(needsPytest)) return ['-m pytest'];
  // Discovery descends only into packages, so each other folder needs a run of its own.
  const folders = [...new Set(files.map((file) => posix.dirname(file)))];
  const isReached = (path: string): boolean =>
    path !== '.' &&
    has(folder, `${path}/__init__.py`) &&
    (folders.includes(posix.dirname(path)) || isReached(posix.dirname(path)));
  return folders.filter((path) => !isReached(path)).map((path) => `-m unittest discover -s ${shellWord(path)} -v`);
}

function pythonCommand(folder: string): string {
  const nearest = (file: string) => upToRepository(folder).find((each) => has(each, file));
  // Without --frozen, uv may rewrite its lockfile.
  if (nearest('uv.lock')) return `uv run --frozen${uvOptions(folder)} python`;
  if (has(folder, 'poetry.lock')) return 'poetry run python';
  const [own] = upToRepository(folder).flatMap((home) =>
    VENV_PYTHONS.filter((path) => has(home, path)).map((path) => join(home, path)),
  );
  // Not a portable path, because cmd.exe takes a slash in a program's name for an option.
  if (own) return relative(folder, own);
  return process.platform === 'win32' ? 'python' : 'python3';
}

/** The options that add the extras and groups which hold the tools of the checks, and which uv leaves out by default. */
function uvOptions(folder: string): string {
  const { 'dependency-groups': groups = {}, tool } = pyproject(folder);
  const byDefault = [tool?.uv?.['default-groups'] ?? 'dev'].flat();
  if (byDefault.includes('all')) return extraOptions(folder, '--extra');
  const installed = JSON.stringify(byDefault.map((name) => groups[name]));
  const missing = TOOLS.filter((name) => !names(installed, name));
  return extraOptions(folder, '--extra', missing) + optionsFor('--group', groups, missing);
}

function extraOptions(folder: string, flag: string, tools = TOOLS): string {
  return optionsFor(flag, pyproject(folder).project?.['optional-dependencies'] ?? {}, tools);
}

function optionsFor(flag: string, lists: Record<string, unknown>, tools: string[]): string {
  const holders = tools.flatMap(
    (tool) => Object.keys(lists).find((name) => names(JSON.stringify(lists[name]), tool)) ?? [],
  );
  return [...new Set(holders)].map((name) => ` ${flag} ${shellWord(name)}`).join('');
}

/**
 * An environment of the worktree's own, which sees the packages in the user's. A link to theirs would not do: an agent
 * could install into it, and its editable install would have the checks test the user's files instead of the job's.
 */
function borrowVenv(theirs: string): string {
  // On one line and in single quotes, so that cmd.exe passes it on as sh does.
  const link = [
    'import os, sysconfig',
    "own = sysconfig.get_path('purelib', vars={'base': '.venv'})",
    "paths = [os.path.abspath('src'), os.getcwd(), sysconfig.get_path('purelib')]",
    "open(os.path.join(own, 'lemnos.pth'), 'w').write(chr(10).join(paths))",
  ];
  return `${shellWord(theirs)} -m venv --without-pip .venv && ${shellWord(theirs)} -c "${link.join('; ')}"`;
}

/** What prepares `folder`, a fresh copy of `original`. */
export function pythonSetup(folder: string, original: string): string[] {
  if (has(folder, 'uv.lock')) return [`uv sync --frozen${uvOptions(folder)}`];
  if (has(folder, 'poetry.lock')) return [`poetry install${extraOptions(folder, '--extras')}`];
  // Installing the project writes its version file. Here nothing installs it, and git ignores the file.
  const copies = versionFiles(folder)
    .filter((file) => has(original, file) && !has(folder, file))
    .map((file) => `cp ${shellWord(join(original, file))} ${shellWord(`./${file}`)}`);
  const python = VENV_PYTHONS.find((path) => has(original, path));
  if (!python) return copies;
  const installable = REQUIREMENTS.filter(
    (file) => has(folder, file) && has(original, python.replace('python', 'pip')),
  );
  return [
    ...copies,
    borrowVenv(join(original, python)),
    ...installable.map((file) => `${normalize(python)} -m pip install --quiet -r ${file}`),
  ];
}

function versionFiles(folder: string): string[] {
  const { hatch, setuptools_scm: scm } = pyproject(folder).tool ?? {};
  return [hatch?.build?.hooks?.vcs?.['version-file'], scm?.version_file, scm?.write_to].filter(
    (file) => typeof file === 'string',
  );
}

/** A file that does not parse gives no settings. The checks themselves then say what is wrong with it. */
function pyproject(folder: string): Pyproject {
  try {
    return parse(read(folder, 'pyproject.toml'));
  } catch {
    return {};
  }
}
