import * as z from 'zod';
import { dollars, oneLine, plural, table } from '../base/text.ts';
import { modelTable } from '../toolpacks/models/table.ts';
import { defineOperation, type Operation } from './operation.ts';

export const operations: Operation[] = [
  defineOperation({
    name: 'models_table',
    command: 'models table',
    description: "Models from Artificial Analysis's leaderboard, cheapest first, with prices for a million tokens.",
    input: z.object({
      source: z
        .string()
        .min(1)
        .describe("a saved file or a URL, given by the user, with the JSON of the leaderboard's API"),
      index: z.enum(['intelligence', 'coding']).default('intelligence').describe('the score to compare'),
      min_score: z.number().min(0).default(0).describe('leave out models below it'),
      match: z
        .array(z.string())
        .default([])
        .meta({ uniqueItems: true, description: 'words, one of which is in the name of the model or its creator' }),
      best_value: z.boolean().default(false).describe('leave out models that a cheaper one equals or beats'),
      limit: z.int().min(1).max(1000).default(40).describe('the most rows'),
    }),
    positional: ['source'],
    handler: modelTable,
    present({ models, model_count, unmeasured_count, index }) {
      const price = (usd: number | null) => (usd === null ? '-' : dollars(usd));
      const rows = models.map((model) => [
        oneLine(model.name),
        oneLine(model.creator),
        ...[model.blended_usd, model.input_usd, model.output_usd].map(price),
        String(model.score),
        model.tokens_per_second?.toFixed(0) ?? '-',
        model.best_value ? 'yes' : '',
      ]);
      return [
        table([['MODEL', 'CREATOR', 'BLENDED', 'IN', 'OUT', index.toUpperCase(), 'TOKENS/S', 'BEST VALUE'], ...rows]),
        `${models.length} of ${plural(model_count, 'model')}; ${unmeasured_count} more without a price or a score. Data: Artificial Analysis.`,
      ].join('\n\n');
    },
  }),
];
