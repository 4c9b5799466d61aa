import { extname } from 'node:path';
import { type Caller, existing } from '../tool-call.ts';
import { folderAt, groupBy, isManifest, projectFiles, sourceText } from './files.ts';
import { readImports } from './imports.ts';

const MAX_FOLDERS = 100;
const MAX_LISTED = 15;

/** The shape of a repository, in a size that fits a prompt. */
export async function mapRepository({ path, depth }: { path: string; depth: number }, caller: Caller) {
  const folder = existing('folder', path, caller);
  const files = await projectFiles(folder);
  const sized = files.map((file) => ({ file, lines: countLines(sourceText(folder, file)) }));
  const totalsBy = (keyOf: (file: string) => string) =>
    groupBy(sized, ({ file }) => keyOf(file))
      .map(([name, group]) => ({ name, files: group.length, lines: group.reduce((sum, { lines }) => sum + lines, 0) }))
      .sort((a, b) => b.lines - a.lines);
  const folders = totalsBy((file) => folderAt(depth, file));
  const imports = readImports(folder, files).filter(({ external }) => !external);
  const topmost = (found: string[]) =>
    found.sort((a, b) => a.split('/').length - b.split('/').length).slice(0, MAX_LISTED);

  return {
    file_count: files.length,
    folder_count: folders.length,
    folders: folders.slice(0, MAX_FOLDERS).sort((a, b) => a.name.localeCompare(b.name, 'en')),
    file_types: totalsBy((file) => extname(file) || 'none').slice(0, MAX_LISTED),
    manifests: topmost(files.filter(isManifest)),
    guides: topmost(
      files.filter((file) => /(?:^|\/)(?:readme|agents|contributing|architecture)(?:\.(?:md|rst|txt))?$/i.test(file)),
    ),
    most_imported: groupBy(imports, ({ to }) => to)
      .map(([file, { length }]) => ({ file, importers: length }))
      .sort((a, b) => b.importers - a.importers)
      .slice(0, MAX_LISTED),
  };
}

function countLines(text: string): number {
  return text ? text.replace(/\n$/, '').split('\n').length : 0;
}
