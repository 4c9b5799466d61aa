import { commandSteps } from '../../repo/command-steps.ts';

/** How each known test runner appears in a command. */
const RUNNERS = {
  javascript:
    /\b(?:node|tsx)\b.* --test(?:\s|$)|(?<![\w.-])(?:vitest|jest|_?mocha)(?:\.m?js)?(?:\s|$)|react-scripts test/,
  pytest: /(?<![\w.-])py\.?test(?:\s|$)/,
  unittest: /-m unittest\b/,
  cargo: /\bcargo (?:\+\S+ )?test\b/,
  go: /\bgo test\b/,
  ctest: /\bctest\b/,
  maven: /\bmvnw?\b/,
  gradle: /\bgradlew?\b/,
  deno: /\bdeno test\b/,
  phpunit: /\bphpunit(?:\s|$)/,
  tap: /(?<![\w.=-])(?:tape?|bats)(?:\s|$)|^node \S*test\S*$/,
  dotnet: /\bdotnet test\b/,
  other: /\b(?:rspec|rake (?:test|spec))\b/,
};

export type Runner = keyof typeof RUNNERS;

const NOT_TESTS =
  /(?<![\w.-])(?:\w*lint|biome|xo|standard|knip|prettier|tsc|vue-tsc|svelte-check|ruff|mypy|pyright|flake8|black|clippy|vet|fmt|rubocop|phpstan|psalm|type-?check|(?:deno|cargo) check|install|npm ci|uv sync)(?![\w.-])/;

/** For the runners whose reports look whole even when they have stopped early, such as unittest, Go and PHPUnit. */
const FAIL_FAST = / --?(?:fail-?fast|stop-on-\w+)\b|-m unittest\b.* -\w*f\w*(?!\S)/;

export interface CommandProfile {
  /** One entry for each step of the command that starts a known runner. */
  runners: Runner[];
  /** Whether a step may run tests. A step that is not recognised may. */
  runsTests: boolean;
  /** Every step is a known runner, or is known to run no tests. */
  allRecognised: boolean;
  /** When tests fail, the exit code is the runner's, and no later step was cut off by it. */
  endsWithRunner: boolean;
  /** A pipe or a `;` after a runner gives the command another step's exit code. */
  hidesExitCode: boolean;
  /** An option tells a runner to stop at its first failure. */
  failsFast: boolean;
  /** The steps, with package scripts written out. */
  text: string;
}

/** What a command's text, and that of the package scripts it calls, tells about it. */
export function profileCommand(root: string, command: string): CommandProfile {
  const steps = commandSteps(root, command);
  const runners = steps.map(({ text }) => runnerOf(text));
  const mayTest = steps.filter(
    ({ text }, index) => runners[index] || !(NOT_TESTS.test(text) || text.startsWith('cd ')),
  );
  const known = runners.filter((runner) => runner !== undefined);
  return {
    runners: known,
    runsTests: mayTest.length > 0,
    allRecognised: mayTest.length === known.length,
    endsWithRunner:
      runners.findIndex(Boolean) === steps.length - 1 &&
      steps.every(({ after }) => after === undefined || after === '&&'),
    hidesExitCode: steps.some(
      ({ after = '' }, index) => /^[|;\n]$/.test(after) && runners.slice(0, index).some(Boolean),
    ),
    failsFast: steps.some(({ text }) => FAIL_FAST.test(text)),
    text: steps.map(({ text }) => text).join('\n'),
  };
}

function runnerOf(step: string): Runner | undefined {
  if (/\b(?:pip3?|npm) install\b|^echo /.test(step)) return undefined;
  return (Object.keys(RUNNERS) as Runner[]).find((name) => RUNNERS[name].test(step));
}
