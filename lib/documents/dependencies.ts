import { kebab } from './names.ts';
import { matchExactly } from './references.ts';
import type { Task } from './task.ts';

export interface Dependencies {
  tasks: Task[];
  /** Entries that name no task, or more than one: prose, typos, clashing ids. */
  unresolved: string[];
}

/** What a task waits for. Where its Dependencies section names no task, its list of prior tasks stands in. */
export function resolveDependencies(task: Task, all: Task[]): Dependencies {
  const declared = resolveEntries(task.dependencyNotes, task, all);
  if (declared.tasks.length) return declared;
  const prior = resolveEntries(task.priorNotes, task, all);
  return { tasks: prior.tasks, unresolved: [...declared.unresolved, ...prior.unresolved] };
}

export function resolveEntries(entries: string[], task: Task, all: Task[]): Dependencies {
  const others = all.filter((other) => other !== task);
  const find = (name: string): Task[] => {
    const byName = matchExactly(others, name.replace(/^[`*\s]+|[`*.\s]+$/g, '').replace(/^task +/i, ''));
    const matches = byName.length ? byName : others.filter(({ title }) => kebab(title) === kebab(name));
    // Two features may each have a task called "tests".
    const nearest = matches.length > 1 ? matches.filter(({ parent }) => parent === task.parent) : matches;
    return nearest.length === 1 ? nearest : [];
  };

  const tasks = new Set<Task>();
  const unresolved: string[] = [];
  for (const entry of entries) {
    const whole = find(entry.replace(/^([\d_]+)(?: +[-–—]|:) +/, '$1-'));
    const parts = whole.length ? [] : entry.split(/[,;]/).filter((part) => part.trim());
    const readings = parts.map((part) => [part, ...mentions(part)].flatMap(find));
    for (const found of [whole, ...readings].flat()) tasks.add(found);
    if (readings.some((found) => found.length)) {
      unresolved.push(...parts.filter((_, index) => !readings[index]?.length).map((part) => part.trim()));
    } else if (!whole.length) {
      unresolved.push(entry);
    }
  }
  return { tasks: [...tasks], unresolved };
}

/** What could name a task inside a sentence: `100_3_20`, `task 20`, a leading `20 -`, a slug or a file name. */
function mentions(sentence: string): string[] {
  return sentence.match(/[\p{L}\d_]+(?:-[\p{L}\d]+)+|\d+(?:_\d+)+|(?<=task +)\d+|(?<=^\s*)\d+(?= +[-–—(]|:)/giu) ?? [];
}
