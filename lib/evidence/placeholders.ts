import type { Change } from './changes/changes.ts';
import { type Edit, rewrite } from './changes/edits.ts';

// A test that merely imports something new fails on the old source, whatever it asserts. With an empty placeholder
// for each new name it loads, and then fails only if it needs what the name does.

interface Language {
  files: RegExp;
  /** The names that a module offers to others. */
  names(text: string): string[];
  placeholder(name: string): string;
}

const captures = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found = '']) => found);
const namesIn = (list: string) => list.split(',').flatMap((item) => /([\w$]+)$/.exec(item.trim())?.[1] ?? []);

const LANGUAGES: Language[] = [
  {
    files: /\.(?:m?[jt]s|[jt]sx)$/,
    names: (text) => [
      ...captures(text, /^export (?:async |abstract )?(?:function\*?|class|const|let|var|enum) +([\w$]+)/gm),
      ...captures(text, /^export (default)\b/gm),
      ...captures(text, /^export \{([^{}]*)\}/gm).flatMap(namesIn),
    ],
    placeholder: (name) => `function placeholder_${name}() {}\nexport { placeholder_${name} as ${name} };`,
  },
  {
    files: /\.c?js$/,
    names: (text) => [
      ...captures(text, /^(module\.exports) *=/gm),
      ...captures(text, /^(?:module\.)?exports\.([\w$]+) *=/gm),
      ...captures(text, /^module\.exports *= *\{([\w$,\s]*)\}/gm).flatMap(namesIn),
    ],
    placeholder: (name) => `;${name === 'module.exports' ? name : `module.exports.${name}`} = function () {};`,
  },
  {
    files: /\.py$/,
    names: (text) => [
      ...captures(text, /^(?:(?:async )?def|class) +(\w+)/gm),
      ...captures(text, /^(?!__)(\w+) *(?::[^=\n]+)?=/gm),
      ...captures(text, /^from \.[\w.]* import +(\([^()]*(?=\))|.*)/gm).flatMap(namesIn),
    ],
    placeholder: (name) => `def ${name}(*args, **kwargs): pass`,
  },
];

/** The old file with a placeholder for each name that the change adds. No edit when it adds none. */
export function withPlaceholders(change: Change): Edit[] {
  const { name, before, after } = change;
  const [old, current] = [before ? before.text : '', after?.text];
  const languages = LANGUAGES.filter(({ files }) => files.test(name));
  if (old === undefined || current === undefined || languages.length === 0) return [];
  const lines = languages.flatMap(({ names, placeholder }) => {
    const known = new Set(names(old));
    return [...new Set(names(current))].filter((found) => !known.has(found)).map(placeholder);
  });
  return lines.length || !before ? rewrite(change, [old, ...lines, ''].join('\n')) : [];
}
