import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import * as z from 'zod';
import { listAssets, readAsset } from '../../lib/base/assets.ts';
import { Config } from '../../lib/base/config-schema.ts';
import { readDefinition } from '../../lib/base/front-matter.ts';
import { packageRoot } from '../../lib/base/package.ts';
import { isInstalled, Pack, toolsetsOf } from '../../lib/base/packs.ts';
import { agentDefinitions } from '../../lib/engines/agent-definitions.ts';
import { loadOperations, toolsets } from '../../lib/operations/table.ts';
import { STAGES, skillOf } from '../../lib/tickets/stages.ts';
import { sandbox } from '../support/index.ts';
import { openChat, opencodeSandbox } from '../support/opencode.ts';

const SkillMatter = z.strictObject({ name: z.string(), description: z.string().max(300), pack: Pack.optional() });
const agents = agentDefinitions(packageRoot, Config.parse({}));
const skills = listAssets(packageRoot, 'skills').map((name) =>
  readDefinition(readAsset(packageRoot, 'skills', name), SkillMatter),
);
const conventions = { name: 'AGENTS.md', body: readAsset(packageRoot, 'templates', 'agents-section').text };
const namesOf = (list) => list.flatMap(({ name, aliases = [] }) => [name, ...aliases]).sort();

const operations = await loadOperations();
const inputs = new Set(operations.flatMap(({ input }) => Object.keys(input.shape)));
const sourceWords = new Set(
  readdirSync('lib', { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .flatMap((file) => readFileSync(join('lib', file), 'utf8').match(/\w+/g)),
);

describe.each([...agents, ...skills, conventions])('$name', ({ body, pack }) => {
  const spans = [...body.replace(/^```.*?^```/gms, '').matchAll(/`([^`]+)`/g)].map(([, span]) => span);
  const matching = (pattern) => spans.flatMap((span) => pattern.exec(span)?.[1] ?? []);
  const installed = (list) => namesOf(list.filter((each) => isInstalled(each, [pack])));

  test('mentions only tools, fields, commands, skills and agents that come with it', async () => {
    const offered = await loadOperations(
      toolsetsOf(Config.parse({ packs: pack ? [pack] : [] })).map((set) => toolsets[set]),
    );
    const prefixes = new Set(operations.map(({ name }) => name.split('_')[0]));
    const tools = matching(/^([a-z]+_\w+)$/).filter((word) => prefixes.has(word.split('_')[0]) && !inputs.has(word));
    const fields = matching(/^([a-z]\w+)$/).filter((word) => !tools.includes(word) && !namesOf(agents).includes(word));
    const commands = [...matching(/^lemnos ([a-z -]+)/), ...matching(/^\/(fleet [a-z-]+)/)];
    const isCommand = (line) =>
      operations.some(({ command }) => `${line} `.startsWith(`${command} `) || command.startsWith(`${line} `));

    expect(namesOf(offered)).toEqual(expect.arrayContaining(tools));
    expect(fields.filter((field) => !sourceWords.has(field))).toEqual([]);
    expect(commands.filter((line) => !isCommand(line))).toEqual([]);
    expect(listAssets(packageRoot, 'commands')).toEqual(expect.arrayContaining(matching(/^\/([\w-]+)/)));
    expect(installed(skills)).toEqual(expect.arrayContaining(matching(/^([a-z]+(?:-[a-z]+)+)$/)));
    expect(installed(agents)).toEqual(
      expect.arrayContaining([...body.matchAll(/agent\s`(.+?)`/g)].map(([, name]) => name)),
    );
  });
});

test('each stage has its skill in the core, and skills are named as their folders', () => {
  expect(namesOf(skills.filter(({ pack }) => !pack))).toEqual(expect.arrayContaining(STAGES.map(skillOf)));
  expect(namesOf(skills)).toEqual(listAssets(packageRoot, 'skills'));
});

test.each([
  [{ medium: 'hub/acme-2', high: 'acme/acme-3', low: 'hub/zeta/zed-1', 'very-low': 'other/mini' }, 'low'],
  [{ medium: 'hub/acme-2', 'very-high': 'hub/acme-9' }, 'high'],
  [{ low: 'hub/zed-1' }, 'high'],
])('with the tiers %j, the critic is %s', (tiers, tier) => {
  const critic = agentDefinitions(packageRoot, Config.parse({ tiers })).find(({ name }) => name === 'rubberduck');
  expect(critic.tier).toBe(tier);
});

describe('in opencode v2', () => {
  async function listedAfter(...flags) {
    const { box, model } = await opencodeSandbox();
    await box.lemnos('init', ...flags);
    const chat = await openChat(box);
    await chat.say('Hello');
    const ours = async (path, all) => (await chat.api(path)).filter(({ id }) => namesOf(all).includes(id));
    return {
      agents: await ours('/agent', agents),
      skills: await ours('/skill', skills),
      request: JSON.stringify(model.requests),
    };
  }
  const ids = (listed) => listed.map(({ id }) => id).sort();

  test('init lists the core alone', async () => {
    const listed = await listedAfter();
    expect(ids(listed.agents)).toEqual(namesOf(agents.filter(({ pack }) => !pack)));
    expect(ids(listed.skills)).toEqual(namesOf(skills.filter(({ pack }) => !pack)));
    expect(listed.request).not.toContain('cmake_build');
  });

  test('the packs list the rest and bring their tools, and critics cannot write', async () => {
    const listed = await listedAfter('--with', Pack.options.join(','));
    expect(ids(listed.agents)).toEqual(namesOf(agents));
    expect(ids(listed.skills)).toEqual(namesOf(skills));
    for (const tool of ['fleet_jobs', 'code_licenses', 'models_table', 'cmake_build', 'graphics_screenshot']) {
      expect(listed.request).toContain(tool);
    }
    for (const critic of ['review', 'reviewer', 'security-auditor', 'rubberduck']) {
      const { permissions } = listed.agents.find(({ id }) => id === critic);
      const effectOf = (action) => permissions.findLast((rule) => [action, '*'].includes(rule.action)).effect;
      expect(['edit', 'shell'].map(effectOf)).toEqual(['deny', 'deny']);
    }
  });
});

describe('init', () => {
  test("--with adds to the packs, the user's own included, and keeps comments", async () => {
    const box = sandbox({ '.lemnos/config.json': '// mine\n{ "budgetUsd": 3 }' });
    await box.lemnos('init', '--global', '--with', 'code');
    await box.lemnos('init', '--with', 'pm,cpp');
    expect((await box.json('init', '--with', 'cpp', 'graphics')).files).toEqual(['.lemnos/config.json']);
    expect((await box.json('init', '--with', 'pm')).files).toEqual([]);
    expect(JSON.parse(box.read('.lemnos/config.json').replace('// mine', ''))).toEqual({
      budgetUsd: 3,
      packs: ['code', 'pm', 'cpp', 'graphics'],
    });
    expect(box.read('.lemnos/config.json')).toMatch(/^\/\/ mine\n/);
  });

  test.each([
    [['--with', 'pm,rust'], {}, 'graphics, not "rust"'],
    [['--with', 'pm'], { '.lemnos/config.json': '{ oops' }, 'not valid JSON'],
    [['--agents-md'], { 'AGENTS.md': '<!-- lemnos:start -->\nMy own words\n' }, 'lemnos:end'],
  ])('%j is refused before anything is written', async (flags, files, cause) => {
    const box = sandbox(files);
    expect(await box.lemnos('init', ...flags)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
    expect(box.git('status', '--porcelain', '--ignored')).toBe('');
  });

  test.each([undefined, '# Mine é\n', '\uFEFF# Mine\r\n\r\nNo last newline'])(
    '--agents-md adds one section to %j, and uninstall restores it',
    async (mine) => {
      const box = sandbox(mine ? { 'AGENTS.md': mine } : {});
      expect((await box.json('init')).files).not.toContain('AGENTS.md');
      expect((await box.json('init', '--agents-md')).files).toEqual(['AGENTS.md']);
      expect((await box.json('init', '--agents-md')).files).toEqual([]);
      expect(box.read('AGENTS.md').startsWith(mine ?? '')).toBe(true);
      expect(box.read('AGENTS.md')).toContain('/auto_task');
      await box.lemnos('uninstall');
      expect(box.git('status', '--porcelain')).toBe('');
    },
  );

  test('an old section is renewed where it stands', async () => {
    const box = sandbox({ 'AGENTS.md': 'Above\n\n<!-- lemnos:start -->\nOld\n<!-- lemnos:end -->\n\nBelow\n' });
    await box.lemnos('init', '--agents-md');
    expect(box.read('AGENTS.md')).toMatch(/^Above\n\n<!--.*\n## Lemnos workflow[\s\S]*end -->\n\nBelow\n$/);
    await box.lemnos('uninstall');
    expect(box.read('AGENTS.md')).toBe('Above\n\nBelow\n');
  });
});
