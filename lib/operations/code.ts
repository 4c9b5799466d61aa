import * as z from 'zod';
import { paragraphs, plural, table, truncate } from '../base/text.ts';
import { findDependencies } from '../toolpacks/code/dependencies.ts';
import { auditLicenses } from '../toolpacks/code/licenses.ts';
import { mapRepository } from '../toolpacks/code/repo-map.ts';
import { defineOperation, type Operation } from './operation.ts';
import { path } from './program-inputs.ts';

const folder = path('a folder in a git repository').default('.');
const depth = z.int().min(1).max(10).default(2).describe('levels of folders to tell apart');

/** `listed` and `tabled` return false for no items, so that `paragraphs` leaves them out. */
const listed = (title: string, items: string[]) => items.length > 0 && `${title}: ${items.join(', ')}`;
const tabled = (head: string[], rows: (string | number)[][]) =>
  rows.length > 0 && table([head, ...rows.map((row) => row.map(String))]);

export const operations: Operation[] = [
  defineOperation({
    name: 'code_repo_map',
    command: 'code repo-map',
    description:
      "A repository's folders and file types with their sizes, its manifests, guides and most imported files.",
    input: z.object({ path: folder, depth }),
    positional: ['path'],
    handler: mapRepository,
    present: (map) =>
      paragraphs(
        `${plural(map.file_count, 'file')} in ${plural(map.folder_count, 'folder')}`,
        tabled(
          ['FOLDER', 'FILES', 'LINES'],
          map.folders.map(({ name, files, lines }) => [name, files, lines]),
        ),
        listed(
          'Lines by type',
          map.file_types.map(({ name, lines }) => `${name} ${lines}`),
        ),
        listed('Manifests', map.manifests),
        listed('Guides', map.guides),
        tabled(
          ['MOST IMPORTED', 'BY'],
          map.most_imported.map(({ file, importers }) => [file, importers]),
        ),
      ),
  }),
  defineOperation({
    name: 'code_dependencies',
    command: 'code dependencies',
    description:
      'The imports between folders, a cycle if there is one, and the packages used. Reads JavaScript, TypeScript, Python, C and C++.',
    input: z.object({
      path: folder,
      depth,
      file: path('also list the files that a change to this one can reach').optional(),
    }),
    positional: ['path'],
    handler: findDependencies,
    present: ({ files_read, edges, edge_count, cycle, external, unread_types, impact }) =>
      paragraphs(
        `${plural(files_read, 'file')} read, ${plural(edge_count, 'link')} between folders`,
        tabled(
          ['FROM', 'TO', 'IMPORTS'],
          edges.map(({ from, to, imports }) => [from, to, imports]),
        ),
        cycle ? `Cycle: ${cycle.join(' → ')}` : 'No cycle between folders.',
        listed(
          'From outside',
          external.map(({ name }) => name),
        ),
        listed('Not read', unread_types),
        impact &&
          [`A change to ${impact.file} can reach ${plural(impact.affected_count, 'file')}`, ...impact.affected].join(
            '\n  ',
          ),
      ),
  }),
  defineOperation({
    name: 'code_licenses',
    command: 'code licenses',
    description:
      'The licences that npm and Python dependencies declare, and the packages whose licence is not permissive.',
    input: z.object({
      path: folder,
      dev: z.boolean().default(false).describe('include packages that are only for development'),
      all: z.boolean().default(false).describe('list the permissive packages too'),
    }),
    positional: ['path'],
    handler: auditLicenses,
    present: ({ package_count, flagged_count, licenses, packages, unread_manifests, license_files }) =>
      paragraphs(
        `${plural(package_count, 'package')}, ${flagged_count} to look at`,
        tabled(
          ['LICENCE', 'KIND', 'PACKAGES'],
          licenses.map((row) => [truncate(row.license, 50) || 'none', row.category, row.packages]),
        ),
        tabled(
          ['PACKAGE', 'VERSION', 'LICENCE'],
          packages.map((row) => [row.name, row.version, truncate(row.license, 50) || 'none']),
        ),
        listed('Not read', unread_manifests),
        listed('Licence files', license_files),
      ),
  }),
];
