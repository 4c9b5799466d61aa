import { type Caller, existing } from '../tool-call.ts';
import { groupBy, isManifest, projectFiles } from './files.ts';
import { npmPackages, pythonPackages } from './packages.ts';
import { CATEGORIES, categoryOf } from './spdx.ts';

const MAX_LISTED = 200;

/** What the dependencies declare, read from the disk alone. */
export async function auditLicenses(input: { path: string; dev: boolean; all: boolean }, caller: Caller) {
  const folder = existing('folder', input.path, caller);
  const files = await projectFiles(folder);
  const [npm, python] = [npmPackages(folder), pythonPackages(folder)];
  const wanted = [...(npm ?? []), ...(python ?? [])].filter(({ dev }) => input.dev || !dev);
  const packages = groupBy(wanted, ({ name, version }) => `${name}@${version}`)
    .flatMap(([, copies]) => copies.find(({ dev }) => !dev) ?? copies.slice(0, 1))
    .map((each) => ({ ...each, category: categoryOf(each.license) }))
    .sort((a, b) => CATEGORIES.indexOf(b.category) - CATEGORIES.indexOf(a.category));
  const flagged = packages.filter(({ category }) => category !== 'permissive');
  const isCovered = (manifest: string) =>
    (npm && manifest === 'package.json') || (python && /^(?:pyproject|requirements)[^/]*$/.test(manifest));

  return {
    package_count: packages.length,
    flagged_count: flagged.length,
    licenses: groupBy(packages, ({ license }) => license).map(([license, { length }]) => ({
      license,
      category: categoryOf(license),
      packages: length,
    })),
    packages: input.all ? packages : flagged.slice(0, MAX_LISTED),
    unread_manifests: files.filter((file) => isManifest(file) && !isCovered(file)).slice(0, MAX_LISTED),
    license_files: files
      .filter((file) => /(?:^|\/)(?:licen[cs]e|copying|notice)(?:-[\w.-]+|\.(?:md|txt|rst))?$/i.test(file))
      .slice(0, MAX_LISTED),
  };
}
