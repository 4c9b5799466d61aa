import { type Candidate, read } from './ecosystem.ts';
import { screened } from './side-effects.ts';

const TARGETS = ['lint', 'check', 'test'];

/** The checks of a justfile, or else of a Makefile. */
export function recipeChecks(folder: string): Candidate[] {
  const just = checksIn(folder, 'just', read(folder, 'justfile', 'Justfile', '.justfile'));
  return just.length ? just : checksIn(folder, 'make', read(folder, 'GNUmakefile', 'Makefile', 'makefile'));
}

function checksIn(folder: string, program: string, text: string): Candidate[] {
  const recipes = parseRecipes(text);
  /** The lines of a recipe and of all that it depends on or calls. */
  const linesOf = (name: string, callers: string[]): string[] => {
    const recipe = callers.includes(name) ? undefined : recipes.get(name);
    if (!recipe) return [];
    const calls = recipe.body.match(/(?:\bmake|\$[({]MAKE[)}]|\bjust) .*/g) ?? [];
    const called = [recipe.needs, ...calls].join(' ').match(/[\w-]+/g) ?? [];
    return [recipe.body, ...called.flatMap((each) => linesOf(each, [...callers, name]))];
  };
  return TARGETS.filter((name) => recipes.has(name)).map((name) =>
    screened(folder, `${program} ${name}`, linesOf(name, []).join('\n')),
  );
}

/** The two formats agree on this much: a name, a colon, what it needs, and indented lines. A recipe of just counts
 * only if its parameters are optional. */
function parseRecipes(text: string): Map<string, { needs: string; body: string }> {
  const variables = new Map([...text.matchAll(/^(\w+) *[:?]?= *(.*)/gm)].map(([, name, value]) => [name, value]));
  const expand = (body: string) =>
    body
      .replace(/\\\n/g, ' ')
      .replace(/\$[({](\w+)[)}]/g, (reference, name) =>
        name === 'MAKE' ? reference : (variables.get(name) ?? reference),
      );
  const recipes = text.matchAll(/^@?([\w-]+)(?: +(?:\*\w+|\$?\w+=\S+))* *:(?!=)(.*)((?:\n(?:[ \t].*)?)*)/gm);
  return new Map([...recipes].map(([, name = '', needs = '', body = '']) => [name, { needs, body: expand(body) }]));
}
