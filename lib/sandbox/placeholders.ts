import { existsSync, mkdirSync, readdirSync, rmdirSync } from 'node:fs';

/** How many sandboxes need each placeholder. To remove one under a sandbox would lift its rule there. */
const holders = new Map<string, number>();

/**
 * Makes empty folders where there are none, because only a path that exists can be made read-only. git does not see
 * them. The returned function removes them again.
 */
export function holdPlaceholders(paths: string[]): () => void {
  const held = paths.filter((path) => holders.has(path) || !existsSync(path));
  for (const path of held) {
    mkdirSync(path, { recursive: true });
    holders.set(path, (holders.get(path) ?? 0) + 1);
  }
  return () => {
    for (const path of held) {
      holders.set(path, (holders.get(path) ?? 1) - 1);
      if (holders.get(path)) continue;
      holders.delete(path);
      if (existsSync(path) && readdirSync(path).length === 0) rmdirSync(path);
    }
  };
}
