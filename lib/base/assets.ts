import { join } from 'node:path';
import { LemnosError } from './errors.ts';
import { listFolder, readText } from './files.ts';
import { packageRoot } from './package.ts';

export type AssetKind = 'agents' | 'commands' | 'skills' | 'templates';

export interface Asset {
  path: string;
  text: string;
}

/** A shipped Markdown file, or the project's file of the same name under `.lemnos/`. */
function findAsset(root: string, kind: AssetKind, name: string): Asset | undefined {
  return assetIn(join(root, '.lemnos'), kind, name) ?? findShippedAsset(kind, name);
}

export function findShippedAsset(kind: AssetKind, name: string): Asset | undefined {
  return assetIn(packageRoot, kind, name);
}

export function readAsset(root: string, kind: AssetKind, name: string): Asset {
  const asset = findAsset(root, kind, name);
  if (!asset) throw new LemnosError('missing-asset', `There is no ${kind}/${name}. Install lemnos again.`);
  return asset;
}

export function listAssets(root: string, kind: AssetKind): string[] {
  const entries = [join(root, '.lemnos'), packageRoot].flatMap((folder) => listFolder(join(folder, kind)));
  const names = kind === 'skills' ? entries : entries.flatMap((entry) => /^(.+)\.md$/.exec(entry)?.[1] ?? []);
  return [...new Set(names)].filter((name) => !name.startsWith('.')).sort();
}

function assetIn(folder: string, kind: AssetKind, name: string): Asset | undefined {
  const path = join(folder, kind, kind === 'skills' ? `${name}/SKILL.md` : `${name}.md`);
  const text = readText(path);
  return text === undefined ? undefined : { path, text };
}
