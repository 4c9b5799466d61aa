import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../base/errors.ts';
import { tryJson } from '../base/text.ts';
import { Markdown } from '../documents/markdown.ts';
import { InvalidReply } from './agent-step.ts';

/** The quoted key tells this brace from those of prose and most code. */
export const OBJECT_START = /\{\s*"/g;
const STRING_OR_BRACE = /"(?:[^"\\]|\\.)*"?|[{}]/gs;

/** A reply's JSON: the whole of it, or else its last fenced block, or else the one object amid its words that `fits`. */
export function findJson(reply: string, fits: (value: unknown) => boolean): unknown {
  const whole = tryJson(reply);
  if (whole !== undefined) return whole;
  const block = new Markdown(reply).nodes
    .filter((node) => node.type === 'code')
    .findLast(({ lang, value }) => (lang ? /^json/i.test(lang) : value.trimStart().startsWith('{')));
  if (block) return parseBlock(block.value);

  const texts = objectsIn(reply);
  const last = texts.at(-1);
  if (!last) throw new InvalidReply('The reply is not JSON, and holds no fenced JSON block.');
  // If the last is broken, it may be the answer, and an earlier one only a draft.
  const lastValue = parseBlock(last);
  const [answer = lastValue, ...others] = texts
    .map((text) => tryJson(text))
    .filter((value) => value !== undefined && fits(value));
  if (others.some((other) => !isDeepStrictEqual(other, answer)))
    throw new InvalidReply('The reply holds several JSON objects that could be the answer. Give only one.');
  return answer;
}

/** The object that opens at `start`. One that is never closed runs to the end of `text`. */
export function objectAt(text: string, start: number): string {
  const rest = text.slice(start);
  let depth = 0;
  for (const { 0: token, index } of rest.matchAll(STRING_OR_BRACE)) {
    if (token === '{') depth++;
    if (token === '}' && --depth === 0) return rest.slice(0, index + 1);
  }
  return rest;
}

/** The outermost stretches of `text` that look like JSON objects. */
function objectsIn(text: string): string[] {
  const objects = [];
  let end = 0;
  for (const { index } of text.matchAll(OBJECT_START)) {
    if (index < end) continue;
    const object = objectAt(text, index);
    objects.push(object);
    end = index + object.length;
  }
  return objects;
}

function parseBlock(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw new InvalidReply(`The JSON block does not parse: ${messageOf(error)}`);
  }
}
