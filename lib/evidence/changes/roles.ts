import { LOCKFILE } from '../../repo/diff.ts';

/** `test` covers helpers and fixtures too. `settings` is what builds, installs and checks the project. */
export type Role = 'source' | 'test' | 'settings' | 'docs';

const anyOf = (...patterns: RegExp[]) => new RegExp(patterns.map(({ source }) => source).join('|'));

const TEST_FILE = anyOf(
  /(?:^|\/)(?:[Tt]ests?|specs?|e2e|testdata|__(?:tests?|mocks|snapshots|fixtures)__|[\w.]+\.\w*Tests?)\//,
  /(?:^|\/)test[-_]?(?:utils?|helpers?|support|setup)(?:\/|\.\w+$)/,
  /[._-](?:test|spec|unittest)s?(?:-d)?\.\w+$/,
  /(?:^|\/)(?:tests?|test[_-][^/]+|setupTests|(?:jest|vitest)\.setup)\.\w+$/,
  /[a-z\d]Tests?\.\w+$|\.snap$/,
);

/** Files that hold nothing but the settings of a test runner, or of the compiler that it uses. */
export const RUNNER_CONFIG = anyOf(
  /(?:^|\/)(?:jest|vitest|playwright|cypress|ava|karma)\.(?:[\w-]+\.)?(?:config|conf|workspace)\.\w+$/,
  /(?:^|\/)\.(?:(?:mocha|nyc|c8|tap|coverage)rc(?:\.\w+)?|rspec)$/,
  /(?:^|\/)(?:\.?pytest\.(?:ini|toml)|nextest\.toml|tsconfig[^/]*\.json|mocha\.opts|phpunit\.xml(?:\.dist)?|noxfile\.py)$/,
);

/** The same, of a linter or a type checker. */
export const LINTER_CONFIG = anyOf(
  /(?:^|\/)\.(?:(?:eslint|pylint)rc(?:\.\w+)?|eslintignore|flake8|clang-tidy)$/,
  /(?:^|\/)\.?(?:mypy\.ini|(?:ruff|clippy)\.toml|(?:golangci|rubocop|eslint\.config)\.\w+|biome\.jsonc?|pyrightconfig\.json)$/,
);

const SETTINGS = anyOf(
  RUNNER_CONFIG,
  LINTER_CONFIG,
  LOCKFILE,
  /(?:^|\/)(?:package\.json|pnpm-workspace\.yaml|deno\.jsonc?|composer\.json|vite\.config\.\w+|Gemfile|Rakefile)$/,
  /(?:^|\/)(?:pyproject\.toml|setup\.(?:cfg|py)|tox\.ini|conftest\.py|requirements[^/]*\.txt|Cargo\.toml|go\.(?:mod|work))$/,
  /(?:^|\/)(?:CMakeLists\.txt|CMakePresets\.json|(?:GNUm|M|m)akefile|[Jj]ustfile|pom\.xml)$/,
  /\.(?:cmake|gradle|gradle\.kts|[cf]sproj|sln)$/,
  /(?:^|\/)\.(?:github|ci|circleci|cargo|vscode|lemnos)\/|(?:^|\/)\.[^/]+$/,
);

const DOCS = anyOf(
  /\.(?:md|mdx|markdown|rst|adoc)$|^(?:docs?|examples?|man)\//,
  /(?:^|\/)(?:README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGE(?:S|LOG)|HISTORY|NEWS)(?:\.txt)?$/,
);

/** `name` is the path from the project's root. */
export function roleOf(name: string): Role {
  if (/(?:^|\/)(?:fixtures|testdata|__fixtures__)\//.test(name)) return 'test';
  if (SETTINGS.test(name)) return 'settings';
  if (/\.(?:md|rst)$/.test(name) && !/(?:^|\/)tests?\//.test(name)) return 'docs';
  if (TEST_FILE.test(name)) return 'test';
  return DOCS.test(name) ? 'docs' : 'source';
}
