import parse from 'spdx-expression-parse';

/**
 * The categories of licence, from the fewest duties to the most. Unknown is last, since without a licence nothing is
 * allowed.
 */
export const CATEGORIES = ['permissive', 'weak-copyleft', 'copyleft', 'restricted', 'unknown'] as const;
export type Category = (typeof CATEGORIES)[number];

const PATTERNS: [Category, RegExp][] = [
  [
    'permissive',
    /^(?:MIT(?:-0|-CMU)?|ISC|0BSD|BSD(?:-[123]-Clause)?|Apache-2\.0|Zlib|Unlicense|CC0-1\.0|CC-BY-[34]\.0|BSL-1\.0|BlueOak-1\.0\.0|Python-2\.0|PSF-2\.0|Unicode-3\.0|HPND|WTFPL)$/i,
  ],
  ['weak-copyleft', /^(?:LGPL|MPL|EPL|CDDL)(?:-|$)/i],
  ['copyleft', /^(?:A?GPL|EUPL|OSL|CC-BY-SA)(?:-|$)/i],
  ['restricted', /^(?:UNLICENSED$|BUSL-|SSPL-|Elastic-|PolyForm-|FSL-|CC-BY-N[CD]-)/i],
];

/** A word that stands where an SPDX expression has a licence: not an operator, and not the exception after WITH. */
const LICENSE_NAME = /(?<![^\s(]|\bWITH\s+)(?!(?:AND|OR|WITH)\s)[\w.-]+\+?/gi;

/** The category of an SPDX expression: OR gives the lighter side, and AND the heavier. Prose is unknown. */
export function categoryOf(expression: string): Category {
  // The parser accepts only SPDX's own names, but packages also declare "BSD" or "mit". A LicenseRef takes any name.
  const withRefs = expression.replace(LICENSE_NAME, (name) => `LicenseRef-${name.replace('+', '')}`);
  try {
    return CATEGORIES[rankOf(parse(withRefs))] ?? 'unknown';
  } catch {
    return 'unknown';
  }
}

function rankOf(node: parse.Info): number {
  if ('conjunction' in node)
    return (node.conjunction === 'or' ? Math.min : Math.max)(rankOf(node.left), rankOf(node.right));
  const name = node.license.replace('LicenseRef-', '');
  return CATEGORIES.indexOf(PATTERNS.find(([, pattern]) => pattern.test(name))?.[0] ?? 'unknown');
}
