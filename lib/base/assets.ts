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
export function findAsset(root: string, kind: AssetKind, name: string): Asset | undefined {
  for (const folder of assetFolders(root, kind)) {
    const path = join(folder, kind === 'skills' ? `${name}/SKILL.md` : `${name}.md`);
    const text = readText(path);
    if (text !== undefined) return { path, text };
  }
  return undefined;
}

export function readAsset(root: string, kind: AssetKind, name: string): Asset {
  const asset = findAsset(root, kind, name);
  if (!asset) throw new LemnosError('missing-asset', `There is no ${kind}/${name}. Install lemnos again.`);
  return asset;
}

export function listAssets(root: string, kind: AssetKind): string[] {
  const entries = assetFolders(root, kind).flatMap(listFolder);
  const names = kind === 'skills' ? entries : entries.flatMap((entry) => /^(.+)\.md$/.exec(entry)?.[1] ?? []);
  return [...new Set(names)].filter((name) => !name.startsWith('.')).sort();
}

function assetFolders(root: string, kind: AssetKind): string[] {
  return [join(root, '.lemnos', kind), join(packageRoot, kind)];
}
