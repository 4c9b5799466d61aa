import { join, posix } from 'node:path';
import { parse } from 'jsonc-parser';
import { readText } from '../base/files.ts';

export type Scripts = Record<string, unknown>;

/** A file in the place of a program, or after an interpreter. */
const STARTED_FILE = /(?:^|[;&|]|\b(?:(?:ba|z)?sh|node|tsx|python3?|ruby)\s)\s*([\w./-]+)/g;

export function packageScripts(root: string): Scripts {
  return { ...parse(readText(join(root, 'package.json')) ?? '')?.scripts };
}

/** The names of the package scripts that `commands` run, directly or through one another. */
export function scriptsRunBy(commands: string[], scripts: Scripts): string[] {
  const reached = new Set<string>();
  const texts = [...commands];
  for (const text of texts) {
    const words = text.split(/[^\w:*.-]+/).map((word) => word.replace(/^npm:/, ''));
    const isNamed = (name: string) =>
      words.some((word) => word === name || (word.includes(':*') && name.startsWith(word.replace(/\*.*/, ''))));
    for (const name of Object.keys(scripts)) {
      if (reached.has(name) || !(isNamed(name) || isNamed(name.replace(/^(?:pre|post)/, '')))) continue;
      reached.add(name);
      texts.push(String(scripts[name]));
    }
  }
  return [...reached];
}

/** The project's own programs that `commands` start in order to check it, such as `scripts/check.sh`. */
export function checkScripts(root: string, commands: string[]): string[] {
  const scripts = packageScripts(root);
  return [...commands, ...scriptsRunBy(commands, scripts).map((name) => String(scripts[name]))]
    .flatMap((text) => [...text.matchAll(STARTED_FILE)].map(([, file = '']) => posix.normalize(file)))
    .filter((file) => /test|check|verify|lint|\bci\b/i.test(file));
}
