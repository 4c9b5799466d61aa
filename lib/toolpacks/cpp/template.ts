import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { createNew, portablePath, readText } from '../../base/files.ts';
import { packageRoot } from '../../base/package.ts';

const TEMPLATE = join(packageRoot, 'cpp');
const PLACEHOLDER = 'myproject';

/** Likely project names that cannot name a namespace: keywords, and what the standard headers declare. */
const TAKEN = new Set(
  `auto bool case catch char class concept const default delete double enum explicit export float friend inline int long
  namespace new operator private public register requires return short static struct switch template this try union using
  virtual void abs clock exit free index link log main pipe rand random read remove select signal std sync system testing
  time write`.split(/\s+/),
);

/** Copies the template into `root` under the project's name. Returns the files written, and those already there. */
export async function copyCppTemplate(
  root: string,
  projectName: string,
): Promise<{ written: string[]; kept: string[] }> {
  if (readText(join(root, 'CMakeLists.txt'))?.includes('cmake/VerifyTargets.cmake') === false) {
    const cause = `${root} has a CMakeLists.txt of its own, which the template's other files would not fit`;
    throw new UsageError('has-project', `${cause}. Leave --template out, or use it in an empty folder.`);
  }
  const written: string[] = [];
  const kept: string[] = [];
  for (const [file, text] of cppTemplate(projectName)) {
    const path = join(root, file);
    if (existsSync(path)) {
      kept.push(path);
    } else {
      await createNew(path, text);
      written.push(path);
    }
  }
  return { written, kept };
}

/** The template's files, by path, for a project of this name. */
export function cppTemplate(projectName: string): Map<string, string> {
  const identifier = identifierFor(projectName);
  const rename = (text: string) => text.replaceAll(PLACEHOLDER, identifier);
  const paths = readdirSync(TEMPLATE, { recursive: true, encoding: 'utf8' })
    .map((file) => portablePath(TEMPLATE, join(TEMPLATE, file)))
    .filter((file) => !file.startsWith('build/') && statSync(join(TEMPLATE, file)).isFile());
  return new Map(paths.sort().map((file) => [rename(file), rename(readFileSync(join(TEMPLATE, file), 'utf8'))]));
}

/** `My Café` becomes `my_cafe`, which serves as a namespace, a CMake target and a folder. */
function identifierFor(projectName: string): string {
  const unaccented = projectName.normalize('NFKD').replace(/\p{M}/gu, '');
  const name = unaccented
    .toLowerCase()
    .match(/[a-z0-9]+/g)
    ?.join('_');
  if (!name) {
    throw new UsageError('bad-name', `"${projectName}" gives no C++ name. Give --name one with Latin letters.`);
  }
  return /^\d/.test(name) || TAKEN.has(name) ? `lib${name}` : name;
}
