import * as z from 'zod';
import { timeoutSignal } from '../../base/clock.ts';
import { describeIssues, LemnosError, messageOf, UsageError } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import { truncate } from '../../base/text.ts';
import { type Caller, existing } from '../tool-call.ts';

const MAX_BYTES = 20 * 1024 * 1024;
const MAX_PAGES = 50;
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
    performance: z.object({ median_output_tokens_per_second: measure }).nullish(),
    // Where replies of the API's retired address have it.
    median_output_tokens_per_second: measure,
  })
  .transform(({ name, model_creator, evaluations, pricing, performance, median_output_tokens_per_second }) => {
    const [input, output] = [pricing?.price_1m_input_tokens ?? null, pricing?.price_1m_output_tokens ?? null];
    return {
      name,
      creator: model_creator?.name ?? '',
      blended_usd: pricing?.price_1m_blended_3_to_1 ?? (input && output && (3 * input + output) / 4),
      input_usd: input,
      output_usd: output,
      intelligence: evaluations?.artificial_analysis_intelligence_index ?? null,
      coding: evaluations?.artificial_analysis_coding_index ?? null,
      tokens_per_second: performance?.median_output_tokens_per_second ?? median_output_tokens_per_second,
    };
  });
export type Model = z.output<typeof Model>;

const Page = z.object({
  data: z.array(Model),
  pagination: z.object({ page: z.int().min(1), has_more: z.boolean() }).nullish(),
});
type Page = z.output<typeof Page>;

/**
 * The models in the replies of Artificial Analysis's API. A URL is followed through its pages, and a file holds one
 * page or a list of them all. Prices are for a million tokens.
 */
export async function readLeaderboard(source: string, caller: Caller): Promise<Model[]> {
  const isUrl = /^https?:\/\//i.test(source);
  const pages = isUrl
    ? await downloadPages(source, caller)
    : parsePages(readText(existing('file', source, caller), MAX_BYTES) ?? '', source);
  const missing = firstMissingPage(pages);
  if (missing) {
    const remedy = 'Save every page (?page=1, 2, …), join them with `jq -s . page-*.json`, and give that file.';
    throw new UsageError('bad-leaderboard', `${source} lacks page ${missing} of the models. ${remedy}`);
  }
  const byNumber = new Map(pages.map((page, at) => [page.pagination?.page ?? -at, page]));
  return [...byNumber.values()].flatMap(({ data }) => data);
}

/** A table of some pages would name the wrong models as the best value. */
function firstMissingPage(pages: Page[]): number | undefined {
  const places = pages.flatMap(({ pagination }) => pagination ?? []);
  for (let number = 1; places.length; number++) {
    const place = places.find(({ page }) => page === number);
    if (!place) return number;
    if (!place.has_more) break;
  }
  return undefined;
}

async function downloadPages(source: string, caller: Caller): Promise<Page[]> {
  const pages = parsePages(await download(source, caller), source);
  for (let missing = firstMissingPage(pages); missing && missing <= MAX_PAGES; ) {
    const url = new URL(source);
    url.searchParams.set('page', String(missing));
    pages.push(...parsePages(await download(url.href, caller), url.href));
    const next = firstMissingPage(pages);
    // A server that only holds a saved page answers every address with it.
    missing = next === missing ? undefined : next;
  }
  return pages;
}

function parsePages(text: string, source: string): Page[] {
  const refusal = (cause: string) =>
    new UsageError(
      'bad-leaderboard',
      `${source} is not a list of models (${cause}). Give the JSON of Artificial Analysis's API, not a web page.`,
    );
  let json: unknown;
  try {
    json = JSON.parse(text);
  } catch {
    throw refusal('it is not JSON');
  }
  const isBareList = Array.isArray(json) && !json[0]?.data;
  return (isBareList ? [{ data: json }] : [json].flat()).map((reply) => {
    const { data: page, error } = Page.safeParse(reply);
    if (error) throw refusal(truncate(describeIssues(error), 200));
    return page;
  });
}

/** Downloads without sending a key, because a model may have chosen the URL. */
async function download(url: string, { signal }: Caller): Promise<string> {
  try {
    const response = await fetch(url, { signal: AbortSignal.any([signal, timeoutSignal(TIMEOUT_MS)]) });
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
