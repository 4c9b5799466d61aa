/** From the fewest duties to the most. Unknown is last, since without a licence nothing is allowed. */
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

/** Of an SPDX expression: OR gives the lighter side, AND the heavier. Anything else, such as prose, is unknown. */
export function categoryOf(expression: string): Category {
  const words = expression.replace(/\s+WITH\s+[\w.-]*exception[\w.-]*/gi, '').match(/[()]|[^\s()]+/g) ?? [];
  const take = (word: string) => words[0]?.toUpperCase() === word && words.shift();

  function either(): number {
    const left = both();
    return take('OR') ? Math.min(left, either()) : left;
  }
  function both(): number {
    const left = single();
    return take('AND') ? Math.max(left, both()) : left;
  }
  function single(): number {
    if (take('(')) {
      const inner = either();
      return take(')') ? inner : Number.NaN;
    }
    const id = words.shift() ?? '';
    return CATEGORIES.indexOf(PATTERNS.find(([, pattern]) => pattern.test(id))?.[0] ?? 'unknown');
  }

  const rank = either();
  return (words.length === 0 && CATEGORIES[rank]) || 'unknown';
}
