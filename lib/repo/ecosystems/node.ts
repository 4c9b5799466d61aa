import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { globSync } from 'tinyglobby';
import { shellWord } from '../../base/text.ts';
import { commandSteps, packageScripts, scriptsCalledBy } from '../command-steps.ts';
import { type Candidate, type Ecosystem, has, read, upToRepository } from './ecosystem.ts';
import { screened, sideEffect } from './side-effects.ts';

const MANAGERS = {
  pnpm: { lockfiles: ['pnpm-lock.yaml'], exec: 'pnpm exec' },
  yarn: { lockfiles: ['yarn.lock'], exec: 'yarn run' },
  bun: { lockfiles: ['bun.lock', 'bun.lockb'], exec: 'bun run' },
  npm: { lockfiles: ['package-lock.json', 'npm-shrinkwrap.json'], exec: 'npx --no --' },
};

type Manager = keyof typeof MANAGERS;

const manifestOf = (folder: string) => parse(read(folder, 'package.json')) ?? {};

/** The package manager, and the folder to install in. In a monorepo, that is above the package. */
function findManager(start: string): { name: Manager; folder: string; locked: boolean } {
  for (const folder of upToRepository(start)) {
    const { packageManager, workspaces } = manifestOf(folder);
    const locks = (name: Manager) => has(folder, ...MANAGERS[name].lockfiles);
    const name =
      (/^(?:npm|pnpm|yarn|bun)/.exec(packageManager)?.[0] as Manager | undefined) ??
      (Object.keys(MANAGERS) as Manager[]).find(locks) ??
      (has(folder, 'pnpm-workspace.yaml') ? 'pnpm' : workspaces && 'npm');
    if (name) return { name, folder, locked: locks(name) };
  }
  return { name: 'npm', folder: start, locked: false };
}

/** What installs the packages of `start`, if it has any. */
export function nodeSetup(start: string): { command: string; folder: string }[] {
  const { name, folder, locked } = findManager(start);
  if (locked) return [{ command: name === 'npm' ? 'npm ci' : `${name} install --frozen-lockfile`, folder }];
  const { dependencies, devDependencies, workspaces } = manifestOf(folder);
  const needed =
    workspaces || has(folder, 'pnpm-workspace.yaml') || Object.keys({ ...dependencies, ...devDependencies }).length;
  return needed ? [{ command: name === 'npm' ? 'npm install --no-package-lock' : `${name} install`, folder }] : [];
}

/** The scripts that may be checks, in the order to run them: the quick ones first. */
const CHECK_NAMES = [
  /^(?:format|fmt|prettier)[:-]check$/,
  /^lint(?::|$)/,
  /^(?:type-?check|check-types|types:check)(?::|$)/,
  /^check(?::|$)/,
  /^test(?::|$)/,
];
const STATIC_TEST = /^test:(?:types?|type-?check|tsc?|lint|format)$/;
const NEEDS_MORE = /[:-](?:e2e|browser|live|smoke|docker|integration|bench\w*|perf|mutation)\b/;
const FOR_PEOPLE = /[:-](?:watch|dev|debug|ui|open|fix|update|staged|cov|coverage|report)\b/;

const RUNS_IN_MEMBERS =
  /\s(?:--workspaces?|-ws?|--filter|-F|-r|--recursive|--prefix|--cwd|-C)\b|\byarn workspaces?\b|\b(?:turbo|lerna|nx)\b/;

/** Tools that only look once their flags for fixing and watching are taken away. */
const TAMEABLE =
  /^(?:eslint|oxlint|stylelint|xo|standard|biome|prettier|next lint|tsc|vue-tsc|jest|vitest|mocha|node)(?:\s|$)/;
const UNSAFE_FLAGS =
  / (?:--(?:fix|write|unsafe|apply|apply-unsafe|watch|watchAll|update|updateSnapshot)|(?<=^(?:jest|vitest).*)-u)(?=\s|$)/g;

export const node: Ecosystem = {
  manifest: /^package\.json$/,
  detect(folder) {
    const { name: manager } = findManager(folder);
    const scripts = chooseScripts(folder).map(({ name, leftOut }) => {
      const command = name === 'test' && manager !== 'bun' ? `${manager} test` : `${manager} run ${shellWord(name)}`;
      const steps = stepsOf(folder, name);
      const unsafe = leftOut ? undefined : screened(folder, command).leftOut;
      const instead = unsafe ? withoutSideEffects(folder, steps, manager) : [];
      return { name, command, steps, instead, leftOut: leftOut ?? unsafe };
    });
    return scripts.flatMap(({ name, command, steps, instead, leftOut }) => {
      const wider = scripts.find(
        (other) =>
          !other.leftOut &&
          (other.steps.length > steps.length || name.startsWith(`${other.name}:`)) &&
          steps.every((step) => other.steps.includes(step)),
      );
      return [{ command, leftOut: leftOut ?? (wider && `\`${wider.command}\` runs it`) }, ...instead];
    });
  },
  coversSubfolders: (folder) => checkNames(folder).some((name) => name.startsWith('test')) && membersAreSafe(folder),
};

/** A script that only calls other checks gives way to them, so that one that is red does not hide the rest. */
function chooseScripts(folder: string): { name: string; leftOut?: string }[] {
  const names = checkNames(folder);
  const groups = names.filter((name) => !whyNotByName(name, names) && isGroup(folder, name));
  const grouped = groups.flatMap((name) => scriptsCalledBy(folder, packageScripts(folder)[name] ?? ''));
  const mayDelegate = membersAreSafe(folder);
  return names
    .filter((name) => !groups.includes(name))
    .map((name) =>
      mayDelegate || !stepsOf(folder, name).some(runsInMembers)
        ? { name, leftOut: grouped.includes(name) ? undefined : whyNotByName(name, names) }
        : { name, leftOut: 'the packages that it calls are checked one by one' },
    );
}

function checkNames(folder: string): string[] {
  const scripts = Object.entries(packageScripts(folder)).filter(
    ([, text]) => text && !text.includes('no test specified'),
  );
  const names = scripts.map(([name]) => name).sort();
  return CHECK_NAMES.flatMap((pattern) => names.filter((name) => pattern.test(name)));
}

function stepsOf(folder: string, name: string): string[] {
  return commandSteps(folder, `npm run ${name}`).map(({ text }) => text);
}

/** Whether a script does nothing but call other checks, with no arguments of its own. */
function isGroup(folder: string, name: string): boolean {
  const called = scriptsCalledBy(folder, packageScripts(folder)[name] ?? '');
  const names = checkNames(folder);
  const theirSteps = called.flatMap((each) => stepsOf(folder, each));
  return (
    called.length > 1 &&
    called.every((each) => each !== name && names.includes(each)) &&
    theirSteps.join() === stepsOf(folder, name).join()
  );
}

function whyNotByName(name: string, names: string[]): string | undefined {
  const [family = name] = name.split(':');
  if (NEEDS_MORE.test(name)) return 'by its name, it needs a browser or a service, or takes long';
  if (FOR_PEOPLE.test(name)) return 'by its name, it is a variant for use by hand';
  const isVariant = family !== name && names.includes(family) && name !== 'test:unit' && !STATIC_TEST.test(name);
  return isVariant ? `the \`${family}\` script is taken to cover it` : undefined;
}

/** The steps as checks that change nothing, or none when a step's program is not known well enough for that. */
function withoutSideEffects(folder: string, steps: string[], manager: Manager): Candidate[] {
  const tamed = steps.map((step) => {
    if (step.startsWith('node ')) return step.includes(' --test') ? step.replace(' --watch', '') : step;
    return (step.startsWith('prettier') ? step.replace(/ (?:--write|-w)\b/, ' --check') : step).replace(
      UNSAFE_FLAGS,
      '',
    );
  });
  if (tamed.length === 0 || tamed.some((step) => !TAMEABLE.test(step) || sideEffect(folder, step))) return [];
  const commands = tamed.map((step) => (step.startsWith('node ') ? step : `${MANAGERS[manager].exec} ${step}`));
  return [{ command: commands.join(' && ') }];
}

function runsInMembers(step: string): boolean {
  return /^(?:npm|pnpm|yarn|bun|npx|turbo|lerna|nx) /.test(step) && RUNS_IN_MEMBERS.test(step);
}

/** Whether the scripts that this package's checks call in the packages below it are free of side effects. */
function membersAreSafe(folder: string): boolean {
  const delegating = checkNames(folder)
    .filter((name) => !FOR_PEOPLE.test(name))
    .flatMap((name) => stepsOf(folder, name).filter(runsInMembers));
  if (delegating.length === 0) return true;
  const words = new Set(delegating.flatMap((step) => step.split(/\s+/)));
  const members = globSync('*/**/package.json', { cwd: folder, deep: 3, ignore: ['**/node_modules'] });
  const forwardsFlags = delegating.some((step) => sideEffect(folder, step));
  return (
    !forwardsFlags &&
    members
      .map((path) => join(folder, dirname(path)))
      .every((member) =>
        checkNames(member).every((name) => !words.has(name) || !screened(member, `npm run ${name}`).leftOut),
      )
  );
}
