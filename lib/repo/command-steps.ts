import { join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { readText } from '../base/files.ts';

/** One simple command of a shell line. */
export interface Step {
  text: string;
  /** The operator that joins it to the step before. */
  after?: string;
}

const STEP = /(&&|\|\||[;|\n])?((?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|&(?!&)|[^&|;\n])+)/g;
const RUNS_ONE =
  /^(?:\w+=\S* +)*(?:(?:npm|pnpm|yarn)(?: -s| --silent)?(?: run| run-script)?|bun run|node --run)(?: -s| --silent)? ([\w:.-]+)(?: --(?= ))?(.*)$/;
const RUNS_SEVERAL = /^(?:run-[sp]|npm-run-all|concurrently) (.*)$|^pnpm run ["']?\/(.+)\/["']?$/;

export function packageScripts(folder: string): Record<string, string> {
  const scripts = parse(readText(join(folder, 'package.json')) ?? '')?.scripts ?? {};
  return Object.fromEntries(Object.entries(scripts).map(([name, script]) => [name, String(script)]));
}

/** The steps of a command, with each call of a package script replaced by that script's steps. Only for reading. */
export function commandSteps(root: string, command: string, callers: string[] = []): Step[] {
  let folder = root;
  return [...command.matchAll(STEP)].flatMap(([, after, written = '']) => {
    const text = written.trim();
    const target = /^cd +["']?(.+?)["']?$/.exec(text)?.[1];
    if (target) folder = resolve(folder, target);
    const scripts = calledScripts(folder, text).filter(({ name }) => !callers.includes(name));
    const inner = scripts.flatMap(({ name, script }) => commandSteps(folder, script, [...callers, name]));
    if (inner.length === 0) return text ? [{ text, after }] : [];
    return inner.map((step, index) => ({ ...step, after: index === 0 ? after : (step.after ?? '&&') }));
  });
}

function calledScripts(folder: string, step: string): { name: string; script: string }[] {
  const [, called, rest = ''] = RUNS_ONE.exec(step) ?? [];
  const [, list, expression] = RUNS_SEVERAL.exec(step) ?? [];
  // With these options, the script that runs is another package's.
  if (!(called ?? list ?? expression) || /\s(?:--workspace|-ws?\b|--prefix|--filter)/.test(rest)) return [];
  const scripts = packageScripts(folder);
  const names = called ? [called] : Object.keys(scripts).filter((name) => isSelected(name, list, expression));
  return names
    .filter((name) => Object.hasOwn(scripts, name))
    .flatMap((name) => [
      { name: `pre${name}`, script: scripts[`pre${name}`] ?? '' },
      { name, script: `${scripts[name]}${rest}` },
      { name: `post${name}`, script: scripts[`post${name}`] ?? '' },
    ]);
}

/** `list` holds names that may end in `*`, as `run-s` takes them. `expression` is pnpm's, of which the prefix is read. */
function isSelected(name: string, list = '', expression?: string): boolean {
  const patterns = expression ? [`${/[\w:-]+/.exec(expression)?.[0]}*`] : list.split(/["'\s]+/);
  return patterns
    .map((pattern) => pattern.replace(/^(?:npm|pnpm|yarn):/, ''))
    .some((pattern) => pattern === name || (/\w.*\*/.test(pattern) && name.startsWith(pattern.split('*')[0] ?? '')));
}
