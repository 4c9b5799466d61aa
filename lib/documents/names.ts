export const TASK_FOLDER = '.task';
export const PLAN_FOLDER = '.plan';
export const FEATURE_FOLDER = '.feature';
/** Where tasks lived before they were called tasks. Read, never written. */
export const OLD_TASK_FOLDER = '.issue';
export const REVIEWS_FOLDER = '.reviews';
export const DOCUMENT_FOLDERS = [TASK_FOLDER, PLAN_FOLDER, FEATURE_FOLDER, OLD_TASK_FOLDER];

/** Where a document is kept once it is archived: in `archive/` inside its own folder. */
export function archivePath(path: string): string {
  return path.replace(/^[^/]+/, '$&/archive');
}

const SLUG_WORDS = 7;
/** File systems allow 255 bytes, and prefixes and temporary suffixes need some of them. */
const SLUG_BYTES = 120;

export interface Named {
  /** The path from the project's root, with forward slashes. */
  path: string;
  /** The file name without `.md`. */
  stem: string;
  /** The id as written, such as `0010` or `100_1_10`. A file such as `auth.md` has none. */
  id: string | undefined;
  slug: string;
}

export function parseName(folder: string, file: string): Named {
  const stem = file.replace(/\.md$/i, '');
  const [, id, slug = id ? '' : stem] = /^(\d+(?:_\d+){0,2})(?:[-_ ](.*))?$/.exec(stem) ?? [];
  return { path: `${folder}/${file}`, stem, id, slug };
}

/** Drops an id's leading zeros, because `0010` and `10` are the same id. */
export function canonicalId(id: string): string {
  return id.replace(/(?<=^|_)0+(?=\d)/g, '');
}

/** Lower-case words of any script, joined by hyphens. Latin letters lose their accents. */
export function kebab(text: string): string {
  const plain = text.normalize('NFKD').replace(/(?<=[a-z])\p{M}+|['’]/giu, '');
  return (
    plain
      .normalize('NFC')
      .toLowerCase()
      .match(/[\p{L}\p{N}][\p{L}\p{N}\p{M}]*/gu) ?? []
  ).join('-');
}

export function slugify(title: string, fallback: string): string {
  const characters = [...kebab(title).split('-').slice(0, SLUG_WORDS).join('-')].slice(0, SLUG_BYTES);
  while (Buffer.byteLength(characters.join('')) > SLUG_BYTES) characters.pop();
  return characters.join('').replace(/-$/, '') || fallback;
}

export function byName(a: Named, b: Named): number {
  return a.stem.localeCompare(b.stem, 'en', { numeric: true });
}

/** The highest id plus 10, padded as the ids are. `first` starts an empty folder. */
export function nextId(ids: string[], first: string): string {
  if (ids.length === 0) return first;
  const highest = Math.max(...ids.map(Number));
  const width = ids.findLast((id) => id.startsWith('0'))?.length ?? 0;
  return String(highest + 10).padStart(width, '0');
}
