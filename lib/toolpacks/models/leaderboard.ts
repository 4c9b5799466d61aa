import * as z from 'zod';
import { describeIssues, LemnosError, messageOf, UsageError } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import { truncate } from '../../base/text.ts';
import { type Caller, existing } from '../tool-call.ts';

const MAX_BYTES = 20 * 1024 * 1024;
const TIMEOUT_MS = 30_000;

/** The leaderboard writes 0 for what it has not measured. */
const measure = z.number().positive().nullable().catch(null);

const Model = z
  .object({
    name: z.string(),
    model_creator: z.object({ name: z.string() }).nullish(),
    evaluations: z
      .object({ artificial_analysis_intelligence_index: measure, artificial_analysis_coding_index: measure })
      .nullish(),
    pricing: z
      .object({ price_1m_blended_3_to_1: measure, price_1m_input_tokens: measure, price_1m_output_tokens: measure })
      .nullish(),
    median_output_tokens_per_second: measure,
  })
  .transform(({ name, model_creator, evaluations, pricing, median_output_tokens_per_second }) => {
    const [input, output] = [pricing?.price_1m_input_tokens ?? null, pricing?.price_1m_output_tokens ?? null];
    return {
      name,
      creator: model_creator?.name ?? '',
      blended_usd: pricing?.price_1m_blended_3_to_1 ?? (input && output && (3 * input + output) / 4),
      input_usd: input,
      output_usd: output,
      intelligence: evaluations?.artificial_analysis_intelligence_index ?? null,
      coding: evaluations?.artificial_analysis_coding_index ?? null,
      tokens_per_second: median_output_tokens_per_second,
    };
  });
export type Model = z.output<typeof Model>;

/** The models in a reply of Artificial Analysis's API, from a file or a URL. Prices are for a million tokens. */
export async function readLeaderboard(source: string, caller: Caller): Promise<Model[]> {
  const text = /^https?:\/\//i.test(source)
    ? await download(source, caller)
    : readText(existing('file', source, caller), MAX_BYTES);
  const refusal = (cause: string) =>
    new UsageError(
      'bad-leaderboard',
      `${source} is not a list of models (${cause}). Give the JSON of Artificial Analysis's API, not a web page.`,
    );
  let json: unknown;
  try {
    json = JSON.parse(text ?? '');
  } catch {
    throw refusal('it is not JSON');
  }
  const { data, error } = z.object({ data: z.array(Model) }).safeParse(Array.isArray(json) ? { data: json } : json);
  if (error) throw refusal(truncate(describeIssues(error), 200));
  return data.data;
}

/** Downloads without sending a key, because a model may have chosen the URL. */
async function download(url: string, { signal }: Caller): Promise<string> {
  try {
    const response = await fetch(url, { signal: AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]) });
    if (!response.ok) throw new Error(`HTTP ${response.status}`);
    const chunks: Uint8Array[] = [];
    let bytes = 0;
    for await (const chunk of response.body ?? []) {
      bytes += chunk.length;
      if (bytes > MAX_BYTES) throw new Error(`over ${MAX_BYTES} bytes`);
      chunks.push(chunk);
    }
    return new TextDecoder().decode(Buffer.concat(chunks));
  } catch (error) {
    signal.throwIfAborted();
    const cause = messageOf((error as Error).cause ?? error);
    throw new LemnosError(
      'download-failed',
      `${url} could not be read (${cause}). Download it yourself, with your key if it needs one, and give the file.`,
    );
  }
}
