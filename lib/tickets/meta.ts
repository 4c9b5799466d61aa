import { isObject } from '../base/jsonc.ts';
import { tryJson } from '../base/text.ts';
import { toJson } from './format/values.ts';

export const META_FILE = '_meta.json';

export interface Sprint {
  id: string;
  goal?: string;
  status: 'active' | 'closed';
  created_at: string;
  closed_at?: string;
}

export interface Meta {
  /** The highest number given out, by id prefix. */
  seq: Map<string, number>;
  /** The highest number given to a sprint. */
  counter: number;
  sprints: Map<string, Sprint>;
  /** Keys that other tools keep in the file. */
  others: object;
}

/** Parses _meta.json, or returns undefined when the text is damaged. */
export function parseMeta(text = '{}'): Meta | undefined {
  const json = tryJson(text);
  if (!isObject(json)) return undefined;
  const { seq = {}, counter = 0, sprints = {}, ...others } = json;
  const isSound =
    isObject(seq) &&
    isObject(sprints) &&
    [counter, ...Object.values(seq)].every(Number.isSafeInteger) &&
    Object.values(sprints).every(isObject);
  if (!isSound) return undefined;
  return { seq: new Map(Object.entries(seq)), counter, sprints: new Map(Object.entries(sprints)), others } as Meta;
}

export function renderMeta({ seq, counter, sprints, others }: Meta): string {
  return toJson({ seq: Object.fromEntries(seq), counter, sprints: Object.fromEntries(sprints), ...others });
}

/** Splits an id at its last hyphen: `C--001` is number 1 of the prefix `C-`. */
export function splitId(id: string): { prefix: string; number: number } | undefined {
  const [, prefix, digits] = /^(.+)-(\d{1,15})$/.exec(id) ?? [];
  return prefix ? { prefix, number: Number(digits) } : undefined;
}
