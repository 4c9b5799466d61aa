import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { detectChecks, surveyChecks } from '../../lib/repo/detect-checks.ts';
import { detectSetup } from '../../lib/repo/detect-setup.ts';

/** Detection only reads files, so an empty `.git` is repository enough. */
function folderWith(files) {
  const root = mkdtempSync(join(tmpdir(), 'lemnos-detect-'));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [file, content] of Object.entries({ '.git/HEAD': '', ...files })) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), typeof content === 'string' ? content : JSON.stringify(content));
  }
  return root;
}

const npm = (scripts, more = {}) => ({ 'package.json': { scripts, ...more } });
const python = (...modules) => modules.map((module) => `python3 -m ${module}`);

test.each([
  ['package scripts', npm({ test: 'a', lint: 'b', build: 'c' }), ['npm run lint', 'npm test']],
  ['pnpm', { ...npm({ test: 'x' }), 'pnpm-lock.yaml': '' }, ['pnpm test']],
  ['bun, by its older lockfile', { ...npm({ test: 'x' }), 'bun.lockb': '' }, ['bun run test']],
  ['a Makefile beside yarn', { ...npm({ test: 'x' }), 'yarn.lock': '', Makefile: 'test:' }, ['yarn test']],
  ['a Makefile that alone has the tests', { ...npm({ lint: 'x' }), Makefile: 'test:' }, ['npm run lint', 'make test']],
  ["npm's placeholder", npm({ test: 'echo "Error: no test specified" && exit 1' }), []],
  ['a package.json with a BOM', { 'package.json': '\uFEFF{\r\n"scripts":{"test":"x"}}' }, ['npm test']],
  [
    'scripts that call each other in a circle',
    npm({ test: 'npm run check', check: 'npm test' }),
    ['npm run check', 'npm test'],
  ],
  [
    'a Vue starter',
    npm({
      'test:unit': 'vitest',
      'test:e2e': 'playwright test',
      'type-check': 'vue-tsc --build',
      lint: 'run-s lint:*',
      'lint:oxlint': 'oxlint . --fix',
      'lint:eslint': 'eslint . --fix --cache',
    }),
    ['npx --no -- eslint . --cache', 'npx --no -- oxlint .', 'npm run type-check', 'npm run test:unit'],
  ],
  [
    'a test script that only calls others',
    npm(
      { test: 'pnpm run "/^test:.*/"', 'test:spec': 'vitest run', 'test:types': 'tsc' },
      { packageManager: 'pnpm@9' },
    ),
    ['pnpm run test:spec', 'pnpm run test:types'],
  ],
  [
    'a linter that the tests run anyway',
    npm({ lint: 'eslint .', pretest: 'npm run lint', test: 'jest' }),
    ['npm test'],
  ],
  [
    'variants of the tests',
    npm({ test: 'jest', 'test:watch': 'jest --watch', 'test:slow': 'jest slow' }),
    ['npm test'],
  ],
  ['tests that update snapshots', npm({ test: 'jest -u --watchAll' }), ['npx --no -- jest']],
  [
    'flags that only look alike',
    npm({ test: 'mocha -u tdd --watch=false', lint: 'x --fix-dry-run' }),
    ['npm run lint', 'npm test'],
  ],
  ['a formatter', npm({ lint: 'prettier --write .' }), ['npx --no -- prettier --check .']],
  ['an unknown fixer', npm({ lint: 'node tidy.js --fix' }), []],
  ['a fixer in a hook', npm({ prelint: 'tidy --write', lint: 'eslint .' }), []],
  ['a fixer in a shell script', { ...npm({ lint: 'sh tools/lint.sh' }), 'tools/lint.sh': 'black .\n' }, []],
  [
    'a workspace whose member fixes',
    {
      ...npm({ lint: 'npm run lint --workspaces', test: 'npm test --workspaces' }, { workspaces: ['web'] }),
      'web/package.json': { scripts: { lint: 'biome check --write .', test: 'vitest' } },
    },
    ['cd web && npx --no -- biome check .', 'cd web && npm test'],
  ],
  [
    'a workspace that tests its members',
    { ...npm({ test: 'npm test --workspaces' }), 'packages/a/package.json': { scripts: { test: 'x' } } },
    ['npm test'],
  ],
  [
    'a front end and a back end',
    {
      'uv.lock': '',
      'front end/package.json': { scripts: { test: 'vitest' } },
      'backend/pyproject.toml': '[dependency-groups]\ndev = ["pytest"]',
      'examples/package.json': { scripts: { test: 'x' } },
      'node_modules/package.json': { scripts: { test: 'x' } },
    },
    ['cd backend && uv run --frozen python -m pytest', "cd 'front end' && npm test"],
  ],
  [
    'ruff, which its settings may tell to fix',
    { 'pyproject.toml': '[tool.pytest.ini_options]\n[tool.ruff]\nfix = true' },
    python('ruff check . --no-fix', 'pytest'),
  ],
  ['mypy with its own list of files', { 'pyproject.toml': '[tool.mypy]\nfiles = ["src"]' }, python('mypy')],
  ['mypy.ini with a list of files', { 'mypy.ini': '[mypy]\nstrict = True\nfiles = src' }, python('mypy')],
  ['mypy without one', { 'requirements-dev.txt': 'mypy==1.8' }, python('mypy .')],
  ['names that begin alike', { 'requirements.txt': 'mypy-extensions==1\nmypy_boto3\n# via ruff' }, []],
  ['pyright', { 'pyproject.toml': '[dependency-groups]\ntyping = ["pyright"]\n[tool.pyright]' }, python('pyright')],
  ['pyright for the editor only', { 'pyproject.toml': '[tool.pyright]' }, []],
  ['tox alone', { 'tox.ini': '[testenv]\ncommands = python runtests.py', 'tests/test_a.py': '' }, python('tox -e py')],
  [
    'linters that only tox installs',
    { 'tox.ini': '[testenv]\ndeps = flake8\n  mypy\ncommands = pytest' },
    python('pytest'),
  ],
  [
    'a linter that tox and the project both install',
    { 'tox.ini': '[testenv]\ndeps = mypy\ncommands = pytest', 'requirements-dev.txt': 'mypy' },
    [...python('mypy .'), ...python('pytest')],
  ],
  ['tox around pytest', { 'tox.ini': '[testenv]\ncommands = pytest' }, python('pytest')],
  [
    'pytest in an extra',
    { 'pyproject.toml': '[project.optional-dependencies]\ndev = ["pytest>=8"]', 'uv.lock': '' },
    ['uv run --frozen --extra dev python -m pytest'],
  ],
  ['a pyproject.toml that does not parse', { 'pyproject.toml': '[tool.mypy]\n= [' }, python('mypy .')],
  [
    'unittest',
    { 'tests/test_a.py': '', 'tests/b/__init__.py': '', 'tests/b/test_b.py': '' },
    python('unittest discover -s tests -v'),
  ],
  ['unittest in a subfolder', { 'tests/unit/test_a.py': '' }, python('unittest discover -s tests/unit -v')],
  ['pytest by the look of the tests', { 'tests/unit/test_a.py': 'def test_a(): pass' }, python('pytest')],
  ['Go', { 'go.mod': '' }, ['go vet ./...', 'go test ./...']],
  [
    'a Go workspace',
    { 'go.work': 'go 1.22.0\nuse (\n\t./a // ./old\n\t./b\n)', 'a/go.mod': '', 'b/go.mod': '' },
    ['go vet ./a/... ./b/...', 'go test ./a/... ./b/...'],
  ],
  ['a crate', { 'Cargo.toml': '' }, ['cargo test --no-fail-fast']],
  [
    'a Cargo workspace',
    { 'Cargo.toml': '[package]\n[workspace]', 'crates/a/Cargo.toml': '' },
    ['cargo test --workspace --no-fail-fast'],
  ],
  ['CMake', { 'CMakeLists.txt': '', 'src/CMakeLists.txt': '' }, [expect.stringMatching(/^cmake .*ctest/)]],
  ['Maven', { 'pom.xml': '', mvnw: '', 'core/pom.xml': '' }, ['./mvnw test --batch-mode']],
  ['Maven with a formatter', { 'pom.xml': '<goal>apply</goal>' }, []],
  ['Gradle', { 'build.gradle.kts': '' }, ['gradle cleanTest test --continue']],
  ['.NET', { 'My App.sln': '', 'App.csproj': '' }, ["dotnet test 'My App.sln'"]],
  ['rake', { Rakefile: 'Rake::TestTask.new', Gemfile: '' }, ['bundle exec rake test']],
  ['Deno', { 'deno.json': { tasks: { test: 'deno test -A', check: 'deno fmt' } } }, ['deno lint', 'deno task test']],
  [
    'Composer',
    { 'composer.json': { scripts: { lint: ['@tidy'], tidy: 'php-cs-fixer fix', test: 'phpunit' } } },
    ['composer run-script test'],
  ],
  ['just', { justfile: 'lint: tidy\n  x\ntidy:\n  cargo fmt\n\ntest *args:\n  x\ncheck name:\n  x' }, ['just test']],
  ['make', { Makefile: 'lint := 1\ntest: build\n' }, ['make test']],
  [
    'make with a fixer in a variable',
    { Makefile: 'FIX = --fix\nlint:\n\truff check $(FIX)\ncheck:\n\tblack --check .' },
    ['make check'],
  ],
])('detects the checks of %s', (_, files, commands) => {
  expect(detectChecks(folderWith(files))).toEqual(commands);
});

test('says why it leaves a check out', () => {
  const root = folderWith({
    ...npm({ lint: 'npm run tidy', tidy: 'tidy --fix', test: 'x --watch' }),
    'docs/go.mod': '',
  });
  expect(surveyChecks(root).map(({ command, leftOut }) => `${command}: ${leftOut}`)).toEqual([
    'npm run lint: `tidy --fix` rewrites files',
    'npm test: `x --watch` does not end by itself',
    'cd docs && go vet ./...: by its name, the folder is not part of the product',
    'cd docs && go test ./...: by its name, the folder is not part of the product',
  ]);
});

const needsPackages = { dependencies: { a: '1' } };

test.each([
  [{ ...npm({}, needsPackages), 'package-lock.json': '' }, ['npm ci']],
  [{ ...npm({}, needsPackages), 'bun.lockb': '' }, ['bun install --frozen-lockfile']],
  [npm({}, { ...needsPackages, packageManager: 'pnpm@9.0.0' }), ['pnpm install']],
  [npm({}, { workspaces: ['packages/*'] }), ['npm install --no-package-lock']],
  [npm({ test: 'x' }), []],
  [
    { 'uv.lock': '', 'pyproject.toml': '[project.optional-dependencies]\ndev = ["pytest"]' },
    ['uv sync --frozen --extra dev'],
  ],
  [
    { 'uv.lock': '', 'pyproject.toml': '[dependency-groups]\ndev = ["ruff"]\ntest = ["pytest"]' },
    ['uv sync --frozen --group test'],
  ],
  [{ 'composer.json': {}, 'vendor/autoload.php': '' }, ['composer install --no-interaction']],
  [
    {
      'web/package-lock.json': '',
      'web/package.json': {},
      'web/node_modules/a': '',
      'old/package.json': needsPackages,
    },
    ['web: npm ci'],
  ],
])('sets up a worktree of %j', (files, commands) => {
  const root = folderWith(files);
  const steps = detectSetup({ top: root, directory: root }, root);
  expect(steps.map(({ command, folder }) => [relative(root, folder), command].filter(Boolean).join(': '))).toEqual(
    commands,
  );
});

test("on Windows, a venv's Python is in Scripts, and ctest is told the configuration", () => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('win32');
  onTestFinished(() => platform.mockRestore());
  const files = { 'requirements.txt': 'pytest' };
  const original = folderWith({ ...files, '.venv/Scripts/python.exe': '', '.venv/Scripts/pip.exe': '' });
  const worktree = folderWith(files);

  expect(surveyChecks(original)).toMatchObject([{ command: '.venv/Scripts/python.exe -m pytest' }]);
  expect(detectSetup({ top: worktree, directory: worktree }, original)).toMatchObject([
    { command: expect.stringContaining('.venv/Scripts/python.exe -m venv') },
    { command: '.venv/Scripts/python.exe -m pip install --quiet -r requirements.txt' },
  ]);
  expect(surveyChecks(folderWith({ 'CMakeLists.txt': '' }))[0].command).toMatch(/ctest .* -C Debug /);
});
