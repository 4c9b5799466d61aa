import { commandSteps } from '../command-steps.ts';
import { type Candidate, read } from './ecosystem.ts';

const REWRITES = [
  /\s--(?:fix|fix-only|write|apply|apply-unsafe|in-place|auto-?correct(?:-all)?|bless)(?:=true)?(?![\w=-])/,
  /\s--(?:update|updateSnapshot|(?:test-)?update-snapshots?|snapshot-update)(?![\w-])/,
  /\b(?:jest|vitest|ava|playwright|bun test|react-scripts)\b.* -u\b/,
  /\b(?:prettier|gofmt|gofumpt|goimports|shfmt)\b.* -w\b/,
  /\b(?:clang-format|yapf|autopep8)\b.* -i\b/,
  /\b(?:rubocop|standardrb)\b.* -[aA]\b/,
  /\b(?:go fmt|go mod tidy|go generate|cargo fix|pre-commit run|lint-staged|phpcbf|spotlessApply|spotless:apply)\b/,
];

/** Formatters that rewrite files unless they are told only to look. */
const FORMATTER =
  /(?:^|[\s/@])(?:black|isort|ruff format|cargo (?:\+\S+ )?fmt|deno fmt|dprint fmt|dotnet format|php-cs-fixer fix|pint|rector|vue-cli-service lint)(?:\s|$)/;
const ONLY_LOOKS = /\s(?:--(?:check|check-only|diff|dry-run|test|verify-no-changes|no-fix)|-c)\b/;

const WATCHES =
  /\s--(?:watch|watchAll|ui|inspect-brk)(?:=true)?(?![\w=-]| false)|\bng test\b(?!.*watch)|\b(?:tsc|mocha|vitest|ava)\b.* -w\b|\b(?:nodemon|watchexec|ptw|(?:cargo|vitest|dotnet) watch|vitest dev|cypress open)\b/;

const SHELL_SCRIPT = /(?<![\w$/])[\w.][\w./-]*\.(?:ba)?sh\b/g;

/** Why a step is unfit for a check, if it is. A shell script that the step names is read too. */
export function sideEffect(folder: string, step: string): string | undefined {
  const scripts = read(folder, ...(step.match(SHELL_SCRIPT) ?? []));
  for (const line of `${step}\n${scripts}`.split(/\n|&&|;/).map((each) => each.trim())) {
    if (/^(?:#|@?echo )|\binstall\b/.test(line)) continue;
    if (REWRITES.some((pattern) => pattern.test(line)) || (FORMATTER.test(line) && !ONLY_LOOKS.test(line)))
      return `\`${line}\` rewrites files`;
    if (WATCHES.test(line)) return `\`${line}\` does not end by itself`;
  }
  return undefined;
}

/** The command as a candidate, left out if it or `body`, the text that it runs, has a side effect. */
export function screened(folder: string, command: string, body = command): Candidate {
  const steps = commandSteps(folder, body);
  return { command, leftOut: steps.map(({ text }) => sideEffect(folder, text)).find(Boolean) };
}
