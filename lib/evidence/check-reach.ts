import { posix } from 'node:path';
import { commandSteps } from '../repo/command-steps.ts';
import { profileCommand } from './reports/runners.ts';

/** The file that a step starts, by itself or through an interpreter. */
const STARTED_FILE = /^(?:\w+=\S* +)*(?:(?:(?:ba|z)?sh|node|tsx|python3?|ruby) +(?:-\S+ +)*)?([\w./-]+)/;

/** What the checks' commands start, as far as their text tells. */
export interface CheckReach {
  commands: string[];
  /** The project's own programs that do the checking, such as `scripts/check.sh`. */
  programs: string[];
  /** False when every step is a known test runner. */
  mayLint: boolean;
}

export function reachOf(root: string, commands: string[]): CheckReach {
  const steps = commands.flatMap((command) => commandSteps(root, command));
  const runners = commands.flatMap((command) => profileCommand(root, command).runners);
  const programs = steps
    .map(({ text }) => posix.normalize(STARTED_FILE.exec(text)?.[1] ?? ''))
    .filter((file) => /test|check|verify|lint|\bci\b/i.test(file));
  return { commands, programs, mayLint: runners.length < steps.length };
}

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
