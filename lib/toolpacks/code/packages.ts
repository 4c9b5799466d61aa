import { existsSync, lstatSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { UsageError } from '../../base/errors.ts';
import { listFolder, readText } from '../../base/files.ts';

const MAX_BYTES = 64 * 1024 * 1024;

export interface Package {
  name: string;
  version: string;
  /** The licence as the package declares it; empty when it does not. */
  license: string;
  /** Whether the package is only for development. Null where the source does not say. */
  dev: boolean | null;
}

const Declared = z.union([z.string(), z.object({ type: z.string() }).transform(({ type }) => type)]);
const NpmPackage = z.object({
  name: z.string().optional(),
  version: z.string().default(''),
  license: Declared.optional().catch(undefined),
  licenses: z.array(Declared).optional().catch(undefined),
  dev: z.boolean().default(false),
  link: z.boolean().optional(),
});
const Lockfile = z.object({ packages: z.record(z.string(), NpmPackage).optional() });

/** Lists packages from npm's lockfile, which also tells those for development, or else from node_modules. */
export function npmPackages(folder: string): Package[] | undefined {
  const locked = readJson(join(folder, 'package-lock.json'), Lockfile)?.packages;
  if (!locked)
    return existsSync(join(folder, 'node_modules')) ? installedUnder(join(folder, 'node_modules')) : undefined;
  return Object.entries(locked)
    .filter(([path, { link }]) => path.includes('node_modules/') && !link)
    .map(([path, entry]) => ({
      name: entry.name ?? path.replace(/.*node_modules\//, ''),
      version: entry.version,
      license: licenseOf(entry) || licenseOf(readJson(join(folder, path, 'package.json'), NpmPackage)),
      dev: entry.dev,
    }));
}

function installedUnder(modules: string): Package[] {
  return listFolder(modules).flatMap((entry) => {
    const path = join(modules, entry);
    if (entry === '.pnpm') return listFolder(path).flatMap((kept) => installedUnder(join(path, kept, 'node_modules')));
    if (entry.startsWith('@')) return installedUnder(path);
    const found = listFolder(path).includes('package.json') && readJson(join(path, 'package.json'), NpmPackage);
    if (!found) return [];
    const own = { name: found.name ?? entry, version: found.version, license: licenseOf(found), dev: null };
    // pnpm's links may go round in a circle, and its store is read as a whole anyway.
    return [own, ...(lstatSync(path).isSymbolicLink() ? [] : installedUnder(join(path, 'node_modules')))];
  });
}

function licenseOf(found: z.output<typeof NpmPackage> | undefined): string {
  return found?.license ?? found?.licenses?.join(' OR ') ?? '';
}

const CLASSIFIERS: [RegExp, string][] = [
  [/^MIT License/, 'MIT'],
  [/^BSD License/, 'BSD'],
  [/^ISC License/, 'ISC'],
  [/^Apache Software License/, 'Apache-2.0'],
  [/^Python Software Foundation/, 'PSF-2.0'],
  [/^Mozilla Public/, 'MPL'],
  [/\(LGPL/, 'LGPL'],
  [/Affero/, 'AGPL'],
  [/\(GPL/, 'GPL'],
];

/** Lists the packages in the project's virtual environment. */
export function pythonPackages(folder: string): Package[] | undefined {
  const sites = ['.venv', 'venv']
    .map((name) => join(folder, name))
    .flatMap((venv) => [join(venv, 'Lib'), ...listFolder(join(venv, 'lib')).map((python) => join(venv, 'lib', python))])
    .map((library) => join(library, 'site-packages'))
    .filter((site) => existsSync(site));
  if (sites.length === 0) return undefined;
  const records = sites.flatMap((site) =>
    listFolder(site).flatMap((name) => (name.endsWith('.dist-info') ? join(site, name, 'METADATA') : [])),
  );
  return records.flatMap((record) => {
    const [headers = ''] = readText(record, MAX_BYTES)?.split('\n\n', 1) ?? [];
    const field = (name: string) => new RegExp(`^${name}: (.+)`, 'm').exec(headers)?.[1];
    const classified = [...headers.matchAll(/^Classifier: License :: (?:.+ :: )?(?!OSI Approved)(.+)/gm)].map(
      ([, title = '']) => CLASSIFIERS.find(([pattern]) => pattern.test(title))?.[1] ?? title,
    );
    // Several classifiers do not say whether one may choose, so all are taken to apply.
    const license = field('License-Expression') || classified.join(' AND ') || field('License') || '';
    const name = field('Name');
    return name ? { name, version: field('Version') ?? '', license, dev: null } : [];
  });
}

function readJson<Schema extends z.ZodType>(path: string, schema: Schema): z.output<Schema> | undefined {
  const text = readText(path, MAX_BYTES);
  try {
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  } catch {
    throw new UsageError('bad-package-file', `${path} is not as npm writes it. Restore it, or install again.`);
  }
}
