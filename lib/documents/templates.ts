import Handlebars from 'handlebars';
import { readAsset } from '../base/assets.ts';
import { LemnosError, messageOf } from '../base/errors.ts';
import { splitFrontMatter } from '../base/front-matter.ts';
import { oneLine } from '../base/text.ts';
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

/** Fills a shipped template, or the project's own. Values are inserted as they are, and never evaluated. */
export function render(root: string, name: TemplateName, data: object): string {
  const [kind, ...rest] = name.split('/');
  const { path, text } = readAsset(root, kind === 'commands' ? kind : 'templates', rest.join('/'));
  const template =
    compiled.get(text) ??
    handlebars.compile(closeGaps(splitFrontMatter(text, path).body), { noEscape: true, strict: true });
  compiled.set(text, template);
  // Parts are helpers, because Handlebars partials would have to be registered before the project is known.
  const include = (part: string) => render(root, `templates/parts/${part}`, data).trimEnd();
  const paragraph = (part: string) => include(part).replace(/(?<=\S)$/, '\n\n');
  try {
    return `${template(data, { helpers: { include, paragraph } }).trim()}\n`;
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
