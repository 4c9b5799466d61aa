import { isBuiltin } from 'node:module';
import { posix } from 'node:path';
import { groupBy, sourceText } from './files.ts';

export interface Import {
  from: string;
  /** A file of the project, or else the name of a package or header. */
  to: string;
  external: boolean;
}

interface Tree {
  has(file: string): boolean;
  /** The file at `path` from the top, or from the only folder that has one and may be a root. */
  under(isRoot: (folder: string) => boolean, path: string): string | undefined;
}

interface Language {
  files: RegExp;
  importsOf(text: string, file: string, tree: Tree): Omit<Import, 'from'>[];
}

const internal = (to: string | undefined) => (to ? [{ to, external: false }] : []);
const external = (to: string) => [{ to, external: true }];
const beside = (file: string, path: string) => posix.join(posix.dirname(file), path);
const withoutComments = (text: string) => text.replace(/^[ \t]*(?:\/\/.*|\/\*[\s\S]*?\*\/)/gm, '');

const SCRIPT_ENDINGS = ['ts', 'tsx', 'js', 'jsx', 'mts', 'cts', 'mjs', 'cjs'].flatMap((type) => [
  `.${type}`,
  `/index.${type}`,
]);

const javascript: Language = {
  files: /\.(?:[cm]?[jt]sx?|vue|svelte)$/,
  importsOf: (text, file, tree) =>
    [
      ...withoutComments(text).matchAll(
        /(?<![\w.'"`-])(?:from\s+|import\s+|(?:import|require)\(\s*)(['"])([^'"\s]+)\1/g,
      ),
    ].flatMap(([, , name = '']) => {
      if (!name.startsWith('.')) {
        return isBuiltin(name) ? [] : external(name.split('/', name.startsWith('@') ? 2 : 1).join('/'));
      }
      const path = beside(file, name);
      // TypeScript spells an import of a.ts as a.js.
      const stem = path.replace(/\.[cm]?jsx?$/, '');
      return internal([path, ...SCRIPT_ENDINGS.map((ending) => posix.normalize(stem + ending))].find(tree.has));
    }),
};

const c: Language = {
  files: /\.(?:c|cc|cpp|cxx|h|hh|hpp|hxx)$/,
  importsOf: (text, file, tree) =>
    [...withoutComments(text).matchAll(/^[ \t]*#\s*include\s*([<"])([^>"\n]+)/gm)].flatMap(([, quote, name = '']) => {
      // A bare <time.h> means the system's header, and not just any time.h of the project.
      const isIncludePath = (root: string) => quote === '"' || name.includes('/') || posix.basename(root) === 'include';
      const own = quote === '"' && tree.has(beside(file, name)) ? beside(file, name) : tree.under(isIncludePath, name);
      return own ? internal(own) : external(name.split('/')[0] as string);
    }),
};

const python: Language = {
  files: /\.py$/,
  importsOf: (text, file, tree) =>
    [...text.matchAll(/^[ \t]*(?:from +(\.*)([\w.]*) +)?import +(\([^)]*|[\w., ]+|\*)/gm)].flatMap(
      ([, dots = '', module = '', names = '']) =>
        [...names.replace(/#.*|\bas +\w+/g, '').matchAll(/[\w.]+|\*/g)].flatMap(([name]) => {
          // `from a import b` may name the module a.b, or something in a.
          const modules = module || dots ? [`${module}/${name}`, module] : [name];
          const paths = modules
            .map((each) => each.replaceAll('.', '/'))
            .flatMap((path) => [`${path}.py`, `${path}/__init__.py`]);
          if (dots)
            return internal(
              paths.map((path) => beside(file, `${'../'.repeat(dots.length - 1)}./${path}`)).find(tree.has),
            );
          // Inside a package, logging.py is not what `import logging` means.
          const isSourceRoot = (root: string) => !tree.has(`${root}/__init__.py`);
          const own = paths.map((path) => tree.under(isSourceRoot, path)).find(Boolean);
          return own ? internal(own) : external((module || name).split('.')[0] as string);
        }),
    ),
};

const LANGUAGES = [javascript, c, python];

export function importsAreRead(file: string): boolean {
  return LANGUAGES.some(({ files }) => files.test(file));
}

/** Finds imports by pattern, not with a compiler: aliases, macros and computed names are missed. */
export function readImports(folder: string, files: string[]): Import[] {
  const all = new Set(files);
  const byName = new Map(groupBy(files, (file) => posix.basename(file)));
  const tree: Tree = {
    has: (file) => all.has(file),
    under(isRoot, path) {
      if (all.has(path)) return path;
      const [only, other] =
        byName
          .get(posix.basename(path))
          ?.filter((file) => file.endsWith(`/${path}`) && isRoot(file.slice(0, -path.length - 1))) ?? [];
      return other ? undefined : only;
    },
  };
  return files.flatMap((from) => {
    const found =
      LANGUAGES.find(({ files }) => files.test(from))?.importsOf(sourceText(folder, from), from, tree) ?? [];
    return [...new Map(found.map((each) => [each.to, { from, ...each }])).values()];
  });
}
