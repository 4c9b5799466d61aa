import matter from 'gray-matter';
import { Document, isMap, parseDocument } from 'yaml';
import type * as z from 'zod';
import { describeIssues, UsageError } from './errors.ts';
import { cleanText } from './files.ts';

export interface FrontMatter {
  /** The parsed front matter, which is empty when the text has none. */
  yaml: Document;
  body: string;
}

const TITLE_THEN_MATTER = /^(# .*\n)\s*(---\n[\w-]+:[\s\S]*?\n---\n)/;
const OPENING = /^--- *(?:yaml)? *\n(?=[\s\S]*?^--- *$)/m;
const LOOKS_LIKE_KEYS = /^\s*(?:#.*\n\s*)*[\w-]+ *:/;

/**
 * The only caller of gray-matter, which would evaluate a `---js` block. It is given YAML blocks alone, and always with
 * options, since without them it caches every input. A block in any other language is just the start of the body.
 */
export function splitFrontMatter(raw: string, path: string): FrontMatter {
  const text = cleanText(raw)
    .replace(/^\s*\n/, '')
    .replace(TITLE_THEN_MATTER, '$2$1');
  const none = { yaml: new Document({}), body: text };
  if (OPENING.exec(text)?.index !== 0) return none;

  const { matter: block, content } = matter(text, { engines: { yaml: () => ({}) } });
  const yaml = parseDocument(block.trim());
  // Dashes around a block that holds no keys are only horizontal rules.
  if (!LOOKS_LIKE_KEYS.test(block) && (yaml.errors.length || !isMap(yaml.contents))) return none;
  if (yaml.errors[0]) {
    const cause = yaml.errors[0].message.split('\n')[0]?.replace(/:$/, '');
    throw new UsageError('bad-front-matter', `${path}: the front matter is not valid YAML (${cause}). Correct it.`);
  }
  return { yaml, body: content.replace(/^\s*\n/, '') };
}

export function joinFrontMatter({ yaml, body }: FrontMatter): string {
  if (isMap(yaml.contents) && yaml.contents.items.length === 0) return `${body.trim()}\n`;
  return `---\n${yaml.toString({ lineWidth: 0, collectionStyle: 'block' })}---\n\n${body.trim()}\n`;
}

/** A Markdown file that defines something: its validated front matter, and its body. */
export function readDefinition<Schema extends z.ZodObject>(
  { path, text }: { path: string; text: string },
  schema: Schema,
): z.output<Schema> & { body: string } {
  const { yaml, body } = splitFrontMatter(text, path);
  const { data, error } = schema.safeParse(yaml.toJS());
  if (error) throw new UsageError('bad-front-matter', `${path}: ${describeIssues(error)}. Correct its front matter.`);
  return { ...data, body: body.trim() };
}
