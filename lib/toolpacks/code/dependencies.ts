import { extname } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { portablePath } from '../../base/files.ts';
import { findCycle, reachable } from '../../base/graph.ts';
import { mermaidGraph } from '../../documents/mermaid.ts';
import { type Caller, existing } from '../tool-call.ts';
import { folderAt, groupBy, projectFiles } from './files.ts';
import { type Import, importsAreRead, readImports } from './imports.ts';

const MAX_LISTED = 200;
const OTHER_SOURCE = /\.(?:rs|go|java|kt|scala|cs|rb|php|swift|dart|zig|exs?|hs|lua)$/;

/** Which folder imports which, what comes from outside, and what a change to `file` can reach. */
export async function findDependencies(input: { path: string; depth: number; file?: string }, caller: Caller) {
  const folder = existing('folder', input.path, caller);
  const files = await projectFiles(folder);
  const file = input.file && portablePath(folder, existing('file', input.file, caller));
  if (file && !files.includes(file)) {
    throw new UsageError(
      'not-in-project',
      `${input.file} is outside ${folder}, or git ignores it. Name a source file there.`,
    );
  }
  const imports = readImports(folder, files);
  const own = imports.filter(({ external }) => !external);
  const edges = edgesBetweenFolders(own, input.depth);
  const folders = [...new Set(edges.flatMap(({ from, to }) => [from, to]))];
  const importedBy = (name: string) => edges.filter(({ from }) => from === name).map(({ to }) => to);
  const outside = groupBy(
    imports.filter(({ external }) => external),
    ({ to }) => to,
  );

  return {
    files_read: files.filter(importsAreRead).length,
    unread_types: [...new Set(files.filter((name) => OTHER_SOURCE.test(name)).map((name) => extname(name)))],
    edge_count: edges.length,
    edges: edges.slice(0, MAX_LISTED),
    cycle: findCycle(folders, importedBy) ?? null,
    external: outside
      .map(([name, uses]) => ({ name, importers: uses.length, example: uses[0]?.from }))
      .sort((a, b) => b.importers - a.importers)
      .slice(0, MAX_LISTED),
    mermaid:
      edges.length > MAX_LISTED
        ? null
        : mermaidGraph(folders.map((key) => ({ key, label: key, dependsOn: importedBy(key) }))),
    impact: file ? impactOf(file, own) : null,
  };
}

function edgesBetweenFolders(imports: Import[], depth: number) {
  const crossing = imports
    .map(({ from, to }) => ({ from: folderAt(depth, from), to: folderAt(depth, to), example: `${from} imports ${to}` }))
    .filter(({ from, to }) => from !== to);
  return groupBy(crossing, ({ from, to }) => `${from}\0${to}`).flatMap(([, same]) =>
    same.slice(0, 1).map((first) => ({ ...first, imports: same.length })),
  );
}

function impactOf(file: string, imports: Import[]) {
  const incoming = new Map(groupBy(imports, ({ to }) => to));
  const importersOf = (name: string) => incoming.get(name)?.map(({ from }) => from) ?? [];
  const affected = reachable(file, importersOf);
  return {
    file,
    direct_count: importersOf(file).length,
    affected_count: affected.length,
    affected: affected.slice(0, MAX_LISTED),
  };
}
