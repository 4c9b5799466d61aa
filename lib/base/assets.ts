import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LemnosError } from './errors.ts';
import { cleanText, type FileReader, listFolder, portablePath, readRaw } from './files.ts';
import { packageRoot } from './package.ts';

const KINDS = ['agents', 'commands', 'skills', 'templates'] as const;
export type AssetKind = (typeof KINDS)[number];

const MODULES_FOLDER = '.lemnos/workflows';

export interface Asset {
  path: string;
  text: string;
}

/** A shipped Markdown file, or the project's file of the same name under `.lemnos/`. */
export function findAsset(root: string, kind: AssetKind, name: string, read?: FileReader): Asset | undefined {
  return assetIn(join(root, '.lemnos'), kind, name, read) ?? findShippedAsset(kind, name);
}

export function findShippedAsset(kind: AssetKind, name: string): Asset | undefined {
  return assetIn(packageRoot, kind, name);
}

export function readAsset(root: string, kind: AssetKind, name: string, read?: FileReader): Asset {
  const asset = findAsset(root, kind, name, read);
  if (!asset) throw new LemnosError('missing-asset', `There is no ${kind}/${name}. Install lemnos again.`);
  return asset;
}

export function listAssets(root: string, kind: AssetKind): string[] {
  const entries = [join(root, '.lemnos'), packageRoot].flatMap((folder) => listFolder(join(folder, kind)));
  const names = kind === 'skills' ? entries : entries.flatMap((entry) => /^(.+)\.md$/.exec(entry)?.[1] ?? []);
  return [...new Set(names)].filter((name) => !name.startsWith('.')).sort();
}

/** The paths, from the root, of the project's workflow modules by their names. Listing them loads none. */
export function listModules(root: string): Map<string, string> {
  const named = listFolder(join(root, MODULES_FOLDER)).flatMap((file) => {
    const name = /^([\w-]+)\.m?[jt]s$/.exec(file)?.[1];
    return name ? [[name, `${MODULES_FOLDER}/${file}`] as const] : [];
  });
  return new Map(named);
}

/** The paths, from the root, of the project's own agents, commands, skills and templates. */
export function listOverrides(root: string): string[] {
  return KINDS.flatMap((kind) => {
    const folder = `.lemnos/${kind}`;
    const files = listFolder(join(root, folder)).length ? readdirSync(join(root, folder), { recursive: true }) : [];
    return files
      .map((file) => portablePath(root, join(root, folder, String(file))))
      .filter((path) => path.endsWith('.md'));
  });
}

function assetIn(folder: string, kind: AssetKind, name: string, read: FileReader = readRaw): Asset | undefined {
  const path = join(folder, kind, kind === 'skills' ? `${name}/SKILL.md` : `${name}.md`);
  const raw = read(path);
  return raw === undefined ? undefined : { path, text: cleanText(raw) };
}
