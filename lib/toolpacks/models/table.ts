import type { Caller } from '../tool-call.ts';
import { readLeaderboard } from './leaderboard.ts';

export interface TableQuery {
  source: string;
  index: 'intelligence' | 'coding';
  min_score: number;
  match: string[];
  best_value: boolean;
  limit: number;
}

/** Lists models, cheapest first. One is `best_value` when no other scores higher for its price, or as high for less. */
export async function modelTable({ source, index, min_score, match, best_value, limit }: TableQuery, caller: Caller) {
  const named = (await readLeaderboard(source, caller)).filter(
    ({ name, creator }) =>
      match.length === 0 || match.some((word) => `${creator} ${name}`.toLowerCase().includes(word.toLowerCase())),
  );
  const measured = named.flatMap((model) => {
    const [blended_usd, score] = [model.blended_usd, model[index]];
    return blended_usd && score ? { ...model, blended_usd, score } : [];
  });
  const models = measured
    .filter(({ score }) => score >= min_score)
    .sort((a, b) => a.blended_usd - b.blended_usd || b.score - a.score)
    .map((model, _, all) => ({
      ...model,
      best_value: !all.some(({ blended_usd, score }) =>
        score > model.score
          ? blended_usd <= model.blended_usd
          : score === model.score && blended_usd < model.blended_usd,
      ),
    }))
    .filter((model) => model.best_value || !best_value);
  return {
    source,
    index,
    model_count: models.length,
    unmeasured_count: named.length - measured.length,
    models: models.slice(0, limit),
  };
}
