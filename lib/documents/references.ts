import { basename } from 'node:path';
import { UsageError } from '../base/errors.ts';
import { listed } from '../base/text.ts';
import { canonicalId, kebab, type Named } from './names.ts';

const MAX_LISTED = 20;

/** The documents that a name stands for, by the most exact reading that fits any: file name, id, then slug. */
export function matchExactly<Document extends Named>(documents: Document[], name: string): Document[] {
  const stem = basename(name.replaceAll('\\', '/')).replace(/\.md$/i, '').normalize().toLowerCase();
  const readings: ((document: Document) => boolean)[] = [
    (document) => document.stem.normalize().toLowerCase() === stem,
    ({ id }) => id !== undefined && canonicalId(id) === canonicalId(stem),
    ({ slug }) => slug !== '' && kebab(slug) === kebab(stem),
  ];
  for (const fits of readings) {
    const matches = documents.filter(fits);
    if (matches.length) return matches;
  }
  return [];
}

/** The one document that a person means by an id, a slug or a part of one. */
export function pickOne<Document extends Named>(
  documents: Document[],
  name: string,
  kind: string,
  hint: string,
): Document {
  const exact = matchExactly(documents, name);
  const part = kebab(name);
  const isPart = ({ slug }: Named) => /\p{L}/u.test(part) && kebab(slug).includes(part);
  const [match, ...others] = exact.length ? exact : documents.filter(isPart);
  if (!match) {
    const known = documents.length ? `There are: ${pathsOf(documents)}.` : hint;
    throw new UsageError(`unknown-${kind}`, `No ${kind} is called "${name}". ${known}`);
  }
  if (others.length) {
    throw new UsageError(
      `ambiguous-${kind}`,
      `"${name}" could be ${pathsOf([match, ...others])}. Name one by its path.`,
    );
  }
  return match;
}

function pathsOf(documents: Named[]): string {
  return listed(
    documents.map(({ path }) => path),
    MAX_LISTED,
  );
}
