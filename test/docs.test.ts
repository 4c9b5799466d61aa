import { cpSync, existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { Config } from '../lib/base/config-schema.ts';
import { parseJsonc } from '../lib/base/jsonc.ts';
import { Documents } from '../lib/documents/documents.ts';
import { Markdown } from '../lib/documents/markdown.ts';
import { documentProblems } from '../lib/documents/problems.ts';
import { parseCommandLine } from '../lib/hosts/cli/program.ts';
import { splitWords } from '../lib/hosts/opencode/typed-line.ts';
import { parseInput } from '../lib/operations/operation.ts';
import { readCommand } from '../lib/workflows/commands.ts';
import { scriptAgent } from './support/agent.ts';
import { landed } from './support/fleet.ts';
import { sandbox } from './support/index.ts';

const pages = ['.', 'docs'].flatMap((folder) =>
  readdirSync(folder).flatMap((file) => (file.endsWith('.md') ? join(folder, file) : [])),
);
const read = (page) => readFileSync(page, 'utf8');
const blocksOf = (page, ...languages) =>
  new Markdown(read(page)).nodes.flatMap(({ type, lang, value }) =>
    type === 'code' && languages.includes(lang) ? value : [],
  );

/** The command lines in a page's examples, slash commands among them, each as the words after `lemnos`. */
function commandsOf(page) {
  const lines = blocksOf(page, 'sh', 'text').flatMap((block) => block.replaceAll('\\\n', '').split('\n'));
  return lines.flatMap((line) => {
    const [first, ...words] = splitWords(line.split(/ +# | {3,}| ─►/)[0]);
    if (first === 'lemnos') return [words];
    return first?.startsWith('/') && !line.includes('─►') ? [[readCommand('.', first.slice(1)).runs, ...words]] : [];
  });
}

describe.each(pages)('%s', (page) => {
  test('links to files and headings that exist', () => {
    const anchorsOf = (path) =>
      new Markdown(read(path)).sections.map(({ heading }) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
    const broken = [...read(page).matchAll(/\]\((?!https:)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
      const path = file ? join(dirname(page), file) : page;
      return !existsSync(path) || (anchor && !anchorsOf(path).includes(anchor));
    });
    expect(broken.map(([link]) => link)).toEqual([]);
  });

  test.each(commandsOf(page).map((words) => [words.join(' '), words]))('lemnos %s is a command', async (_, words) => {
    const { operation, input } = await parseCommandLine(words);
    expect(() => parseInput(operation, input)).not.toThrow();
  });

  test.each(blocksOf(page, 'jsonc'))('config %# is valid', (block) => {
    expect(Config.safeParse(parseJsonc(block, page)).error).toBeUndefined();
  });
});

test('every config key is explained', () => {
  const keysOf = ({ properties = {} }) => Object.entries(properties).flatMap(([key, value]) => [key, ...keysOf(value)]);
  const words = new Set(
    pages.flatMap((page) => read(page).match(/`[^`\n]+`|"\w+":/g) ?? []).flatMap((span) => span.match(/\w+/g)),
  );
  const keys = keysOf(z.toJSONSchema(Config, { io: 'input' }));
  expect(keys.filter((key) => key !== '$schema' && !words.has(key))).toEqual([]);
});

test('the worked example is sound, and the fleet takes it as FEATURE_WORKFLOW.md says', async () => {
  expect(documentProblems(new Documents('.'))).toEqual([]);

  const box = sandbox();
  for (const folder of ['.feature', '.task', '.plan']) cpSync(folder, box.path(folder), { recursive: true });
  const agent = scriptAgent(box);
  box.configure({ verify: ['true'] });
  for (const words of commandsOf('FEATURE_WORKFLOW.md').slice(-4, -1)) await box.lemnos(...words);

  expect(landed(box)).toEqual(['feat(T-002): Greet by locale', 'feat(T-003): Greeting command']);
  expect(agent.calls('plan').map(({ ticket }) => ticket)).toEqual(['T-003']);
  expect((await box.json('ticket', 'get', 'T-003')).todos).toMatchObject([
    { text: 'Write login' },
    { text: 'Test login' },
  ]);
});
