import { join, resolve } from 'node:path';
import { parse } from 'jsonc-parser';
import { readText } from '../base/files.ts';

/** One simple command of a shell line. */
export interface Step {
  text: string;
  /** The operator that joins it to the step before. */
  after?: string;
}

type Scripts = Record<string, string>;

const STEP = /(&&|\|\||[;|\n])?((?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|&(?!&)|[^&|;\n])+)/g;
const CHANGES_FOLDER = /^cd +(?:'([^']*)'|"([^"]*)"|([^\s;&]+))/;

/** Each pattern captures a script's name, and then the arguments for it. */
const SCRIPT_CALLS: [RegExp, (folder: string) => Scripts][] = [
  [
    /^(?:cross-env +)?(?:\w+=\S* +)*(?:(?:npm|pnpm|yarn)(?: -s| --silent)?(?: run| run-script)?|bun run|node --run)(?: -s| --silent)? ([\w:.-]+)(?: --(?= ))?(.*)$/,
    packageScripts,
  ],
  [/^deno task ([\w:.-]+)(.*)$/, denoTasks],
  [/^(?:@?composer (?:run-script |run )?|@)([\w:.-]+)(?: --(?= ))?(.*)$/, composerScripts],
];
const CALLS_SEVERAL = /^(?:run-[sp]|npm-run-all|concurrently) (.*)$|^pnpm run ["']?\/(.+)\/["']?$/;

export function packageScripts(folder: string): Scripts {
  return scriptsIn(folder, 'package.json', 'scripts');
}

export function denoTasks(folder: string): Scripts {
  return { ...scriptsIn(folder, 'deno.jsonc', 'tasks'), ...scriptsIn(folder, 'deno.json', 'tasks') };
}

export function composerScripts(folder: string): Scripts {
  return scriptsIn(folder, 'composer.json', 'scripts');
}

/** Composer allows a list of commands, and Deno an object with the tasks to run first. */
function scriptsIn(folder: string, file: string, key: string): Scripts {
  type Script = string | string[] | { command?: string; dependencies?: string[] } | null;
  const scripts: Record<string, Script> = parse(readText(join(folder, file)) ?? '')?.[key] ?? {};
  const lines = (script: Script) =>
    typeof script === 'string' || Array.isArray(script)
      ? [script].flat()
      : [...(script?.dependencies ?? []).map((name) => `deno task ${name}`), script?.command];
  return Object.fromEntries(
    Object.entries(scripts).map(([name, script]) => [name, lines(script).filter(Boolean).join(' && ')]),
  );
}

/** The folder that a command changes to first, as written, or else ''. */
export function startingFolder(command: string): string {
  return CHANGES_FOLDER.exec(command)?.slice(1).find(Boolean) ?? '';
}

/** The steps of a command, with each call of a package script replaced by that script's steps. Only for reading. */
export function commandSteps(root: string, command: string, callers: string[] = []): Step[] {
  let folder = root;
  return split(command).flatMap(({ text, after }) => {
    folder = resolve(folder, startingFolder(text));
    const { scripts, names, rest } = calledBy(folder, text);
    const inner = names
      .flatMap((name) => [
        [`pre${name}`, scripts[`pre${name}`]],
        [name, `${scripts[name]}${rest}`],
        [`post${name}`, scripts[`post${name}`]],
      ])
      .flatMap(([name, script = '']) => {
        const call = `${folder} ${name}`;
        return callers.includes(call) ? [] : commandSteps(folder, script, [...callers, call]);
      });
    if (inner.length === 0) return [{ text, after }];
    return inner.map((step, index) => ({ ...step, after: index === 0 ? after : (step.after ?? '&&') }));
  });
}

/** The names of the scripts that a command calls itself. */
export function scriptsCalledBy(folder: string, command: string): string[] {
  return split(command).flatMap(({ text }) => calledBy(folder, text).names);
}

function split(command: string): Step[] {
  return [...command.matchAll(STEP)]
    .map(([, after, text = '']) => ({ text: text.trim(), after }))
    .filter(({ text }) => text);
}

function calledBy(folder: string, step: string): { scripts: Scripts; names: string[]; rest: string } {
  for (const [pattern, scriptsOf] of SCRIPT_CALLS) {
    const [, name, rest = ''] = pattern.exec(step) ?? [];
    // With these options, the script that runs is another package's.
    if (!name || /\s(?:--workspace|-ws?\b|--prefix|--filter|-r\b|--recursive)/.test(rest)) continue;
    const scripts = scriptsOf(folder);
    if (Object.hasOwn(scripts, name)) return { scripts, names: [name], rest };
  }
  const [, list, expression] = CALLS_SEVERAL.exec(step) ?? [];
  // `run-s` takes names that may end in a star. Of pnpm's regular expression, only the leading text is read.
  const patterns = expression ? [`${/[\w:-]+/.exec(expression)?.[0]}*`] : (list?.split(/["'\s]+/) ?? []);
  const scripts = patterns.length ? packageScripts(folder) : {};
  const names = patterns.flatMap((pattern) => {
    const [start = '', ...afterStar] = pattern.replace(/^(?:npm|pnpm|yarn):/, '').split('*');
    return Object.keys(scripts).filter((name) => (afterStar.length && start ? name.startsWith(start) : name === start));
  });
  return { scripts, names, rest: '' };
}
