import { describe, expect, test } from 'vitest';
import { buildManifest } from '../../lib/hosts/opencode/manifest.ts';
import { runSlashCommand } from '../../lib/hosts/opencode/slash-command.ts';
import { loadModule } from '../../lib/workflows/own/module.ts';
import { sandbox } from '../support/index.ts';
import { orchProject } from '../support/orch.ts';

const MODULE = '.lemnos/workflows/mine.mjs';

describe('a Markdown file', () => {
  test('makes a command, whose words stay text, beside a broken one', async () => {
    const files = {
      '.lemnos/commands/explain.md': '\uFEFF---\r\ndescription: Explain\r\n---\r\nExplain {{this}}: $ARGUMENTS\r\n',
      '.lemnos/commands/broken.md': '---\nagents: [\n---\n',
    };
    const { box, agent } = orchProject({ explain: 'It adds.' }, {}, files);
    const type = (name, text) => runSlashCommand(name, text, { directory: box.root });

    expect((await type('explain', "the user's $& --flag $ARGUMENTS")).text).toContain('It adds.');

    expect(agent.calls()).toMatchObject([
      { access: 'read', prompt: expect.stringContaining("Explain {{this}}: the user's $& --flag $ARGUMENTS") },
    ]);
    expect(await type('broken', '')).toMatchObject({ refused: true, text: expect.stringContaining('broken.md') });
  });

  test('with checks gets red ones back, and is not called reviewed', async () => {
    const script = { tidy: { write: { a: '' } }, 'tidy fix 1': { write: { b: '' } } };
    const files = { '.lemnos/commands/tidy.md': '---\nchecks: true\n---\nTidy up.\n' };
    const { box, agent } = orchProject(script, { verify: ['test -f b'] }, files);

    const result = await box.json('run', 'tidy', 'the', 'top');

    expect(result).toMatchObject({ outcome: 'passed', verified: true, files: ['a', 'b'], score: null });
    expect(result.message).toContain('No review has passed a, b.');
    expect(agent.calls()[1].prompt).toMatch(/Tidy up\.\n\nthe top.*`test -f b` fails/s);
  });
});

describe('a module', () => {
  test('is listed without being run', async () => {
    const box = sandbox({ [MODULE]: "// Does my thing\nthrow new Error('It ran.');\n" });
    expect((await buildManifest(box.root)).commands).toContainEqual({ name: 'mine', description: 'Does my thing' });
  });

  test.each([
    ['\n\nlet a = = 1;\n', ':3: Unexpected token'],
    ["\nimport 'not-there';\n", ":2: Cannot find package 'not-there'"],
    ['\n\n\nmissing();\nexport default 1;\n', ':4: missing is not defined'],
    ['export const run = () => {};\n', ': its exports are wrong: default'],
  ])('that is broken names its line (%#)', async (text, cause) => {
    await expect(loadModule(sandbox({ [MODULE]: text }).root, MODULE)).rejects.toThrow(MODULE + cause);
  });
});
