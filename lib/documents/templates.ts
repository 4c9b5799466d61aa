import Handlebars from 'handlebars';
import { type Asset, readAsset } from '../base/assets.ts';
import { LemnosError, messageOf } from '../base/errors.ts';
import type { FileReader } from '../base/files.ts';
import { splitFrontMatter } from '../base/front-matter.ts';
import { oneLine, paragraphs } from '../base/text.ts';
import { asProse, fenced } from './markdown.ts';

/** A template's folder and name, such as `commands/orch` or `templates/task`. */
export type TemplateName = `${'commands' | 'templates'}/${string}`;

const handlebars = Handlebars.create();
handlebars.registerHelper({
  prose: (text) => asProse(String(text)),
  line: (text) => asProse(oneLine(String(text))),
  position: (index) => Number(index) + 1,
  words: (text) => oneLine(String(text)),
  fenced: (text, language) => fenced(String(text), typeof language === 'string' ? language : ''),
});

const compiled = new Map<string, Handlebars.TemplateDelegate>();

/** What later releases added to a part. Wherever that part is used, these are required too. */
const ADDED_TO_PART: Record<string, string[]> = { task: ['whole-request'], 'coder-rules': ['browser-path'] };

export interface RenderOptions {
  read?: FileReader;
  /** Parts to append if the template leaves them out, as a project's copy of an older template does. */
  requiredParts?: string[];
}

/** Fills a shipped template, or the project's own. Values are inserted as they are, and never evaluated. */
export function render(root: string, name: TemplateName, data: object, options: RenderOptions = {}): string {
  const included = new Set<string>();
  const fillPart = (part: string) => {
    included.add(part);
    return fill(`templates/parts/${part}`).trimEnd();
  };
  const fill = (template: TemplateName): string => {
    const [kind, ...rest] = template.split('/');
    const asset = readAsset(root, kind === 'commands' ? kind : 'templates', rest.join('/'), options.read);
    return evaluate(asset, data, fillPart);
  };
  const text = fill(name).trimEnd();
  const added = Object.entries(ADDED_TO_PART).flatMap(([part, parts]) => (included.has(part) ? parts : []));
  const missing = [...added, ...(options.requiredParts ?? [])].filter((part) => !included.has(part)).map(fillPart);
  return `${paragraphs(text, ...missing)}\n`;
}

/** `include` is not a Handlebars partial, which would have to be registered before we know whose project this is. */
function evaluate({ path, text }: Asset, data: object, include: (part: string) => string): string {
  const template =
    compiled.get(text) ??
    handlebars.compile(closeGaps(splitFrontMatter(text, path).body), { noEscape: true, strict: true });
  compiled.set(text, template);
  const paragraph = (part: string) => include(part).replace(/(?<=\S)$/, '\n\n');
  try {
    return template(data, { helpers: { include, paragraph } }).trim();
  } catch (error) {
    if (error instanceof LemnosError) throw error;
    throw new LemnosError(
      'bad-template',
      `${path} cannot be rendered: ${oneLine(messageOf(error))}. Correct that template.`,
    );
  }
}

/** A part that stands as a paragraph may come out empty, and should then leave no blank lines behind. */
function closeGaps(source: string): string {
  return source.replace(/^\{\{include ("[\w-]+")\}\}\n\n/gm, '{{paragraph $1}}');
}
