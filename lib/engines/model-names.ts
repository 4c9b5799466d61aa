// Finds the model that a person means by a part of its name, such as `sonnet`.

/** Words that tell releases of one family apart, and not families. */
const STAGES = ['latest', 'preview', 'exp', 'beta'];

interface Release {
  model: string;
  /** The provider, and the words of the name without its numbers: `anthropic/claude sonnet`. */
  family: string;
  version: number[];
  /** Orders the releases of one version, from the most to the least wanted. */
  rank: number[];
}

/**
 * The models that `typed` may mean. That is one alone where they are releases of one family from one provider: the
 * newest. `provider/word` looks only at that provider's models.
 */
export function modelsMeant(typed: string, models: string[]): string[] {
  if (models.includes(typed)) return [typed];
  if (!typed) return [];
  const word = spelling(typed);
  const whole = models.filter((model) => `/${spelling(model)}`.endsWith(`/${word}`));
  if (whole.length) return whole;

  const provider = word.slice(0, word.lastIndexOf('/') + 1);
  const rest = word.slice(provider.length);
  const matches = models.filter(
    (model) => spelling(model).startsWith(provider) && spelling(model).includes(rest, provider.length),
  );
  if (matches.length === 0) return models.filter((model) => spelling(model).includes(word));
  const releases = matches.map(releaseOf).sort(newestFirst);
  const [newest, next] = releases;
  const isOneFamily = releases.every(({ family }) => family === newest?.family);
  return newest && next && isOneFamily && newestFirst(newest, next) < 0 ? [newest.model] : matches;
}

/** Providers write one version as 4.5 or as 4-5. */
function spelling(name: string): string {
  return name.toLowerCase().replace(/(?<=\d)\.(?=\d)/g, '-');
}

function releaseOf(model: string): Release {
  const idAt = model.lastIndexOf('/') + 1;
  // The 3 of qwen3 is a version, but the 70 of 70b and the 4 of 4o belong to their words.
  const parts = model
    .slice(idAt)
    .toLowerCase()
    .split(/[^a-z\d]+|(?<=[a-z])(?=\d+\b)/);
  const isNumber = (part: string) => /^\d+$/.test(part);
  const fromNumber = parts.slice(Math.max(parts.findIndex(isNumber), 0));
  const versionLength = [...fromNumber, ''].findIndex((part) => !/^\d\d?$/.test(part));
  const date = fromNumber.slice(versionLength).filter(isNumber).join('');
  const isStable = parts.every((part) => part === 'latest' || !STAGES.includes(part));
  return {
    model,
    family: model.slice(0, idAt) + parts.filter((part) => !isNumber(part) && !STAGES.includes(part)).join(' '),
    version: fromNumber.slice(0, versionLength).map(Number),
    // A name without a date follows the latest release of its version.
    rank: [Number(isStable), date ? Number(date) : Number.MAX_SAFE_INTEGER],
  };
}

function newestFirst(a: Release, b: Release): number {
  return descending(a.version, b.version) || descending(a.rank, b.rank);
}

function descending(a: number[], b: number[]): number {
  const differences = (a.length > b.length ? a : b).map((_, at) => (b[at] ?? 0) - (a[at] ?? 0));
  return differences.find(Boolean) ?? 0;
}
