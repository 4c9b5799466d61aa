import { posix } from 'node:path';
import { commandSteps } from '../repo/command-steps.ts';

/** The file that a step starts, by itself or through an interpreter. */
const STARTED_FILE = /^(?:\w+=\S* +)*(?:(?:(?:ba|z)?sh|node|tsx|python3?|ruby) +(?:-\S+ +)*)?([\w./-]+)/;

/** The names of the package scripts that `commands` run, directly or through one another, in any package of a workspace. */
export function scriptsRunBy(commands: string[], scripts: Record<string, unknown>): string[] {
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
  return commands
    .flatMap((command) => commandSteps(root, command))
    .map(({ text }) => posix.normalize(STARTED_FILE.exec(text)?.[1] ?? ''))
    .filter((file) => /test|check|verify|lint|\bci\b/i.test(file));
}
