import type { Project } from '../../base/project.ts';
import { git, tryGit } from '../../repo/git.ts';
import { readFiles } from './files.ts';

/** Matches the names of secrets, but not a database's keys: those name columns, which tasks must be able to mention. */
const SECRET_NAME = /SECRET|PASSW|(?:(?<!(?:SORT|PARTITION|FOREIGN)_)KEY|TOKEN|PASS|CREDENTIALS?)$/i;
const ASSIGNMENT = /^[ \t]*(?:export )?"?([\w.-]+)"?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))/gm;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
const MIN_CHARS = 8;
/** A value of this length or more is assumed not to be an ordinary word. */
const UNMISTAKABLE_CHARS = 16;

/** Returns a copy of any JSON value, with some of its text replaced. */
export type Mask = <Value>(value: Value) => Value;

/** This machine's secrets, as far as the names in its environment and its copy list tell. */
export function findSecrets({ root, config }: Project, env = process.env): string[] {
  const assigned = Object.values(readFiles(root, config.fleet.copy)).flatMap((text) =>
    [...text.matchAll(ASSIGNMENT)].map(([, name, ...value]) => [name, value.join('')]),
  );
  const values = [...Object.entries(env), ...assigned].flatMap(([name = '', value = '']) =>
    SECRET_NAME.test(name) ? value : (URL_PASSWORD.exec(value)?.[1] ?? []),
  );
  // To hide a placeholder such as "postgres" would spoil every document that uses the word.
  return values
    .filter(({ length }) => length >= MIN_CHARS)
    .filter((value) => value.length >= UNMISTAKABLE_CHARS || /[^a-z]/i.test(value));
}

/** Hides the secrets where a check or an agent has repeated one. Long output is cut, so their ends are hidden too. */
export function masking(secrets: string[]): Mask {
  const ends = (secret: string) =>
    Array.from({ length: secret.length - UNMISTAKABLE_CHARS }, (_, cut) => [
      secret.slice(cut + 1),
      secret.slice(0, -cut - 1),
    ]);
  const longestFirst = [...secrets, ...secrets.flatMap(ends).flat()].sort((a, b) => b.length - a.length);
  return replacing(longestFirst.map((text) => [text, '[secret]']));
}

export function replacing(pairs: [string, string][]): Mask {
  const replace = (text: string) => pairs.reduce((sofar, [from, to]) => sofar.replaceAll(from, to), text);
  return (value) => JSON.parse(JSON.stringify(value, (_, part) => (typeof part === 'string' ? replace(part) : part)));
}

/** The file into which `tree` has brought a secret. A value that `head` holds already is no secret. */
export async function fileWithSecret(top: string, head: string, tree: string, secrets: string[]) {
  if (secrets.length === 0) return undefined;
  const patches = (await git(top, ['diff-tree', '--patch', '--unified=0', head, tree])).split(/^(?=diff --git )/m);
  for (const secret of secrets) {
    const patch = patches.find((text) => text.includes(secret));
    if (patch && !(await tryGit(top, ['grep', '--quiet', '--fixed-strings', '-f', '-', head], { input: secret })).ok)
      return /^\+\+\+ "?b\/(.*?)"?\t?$/m.exec(patch)?.[1] ?? 'a file';
  }
  return undefined;
}
