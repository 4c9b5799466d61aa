import { describe, expect, test } from 'vitest';
import { cppTemplate } from '../../../lib/toolpacks/cpp/template.ts';
import { scriptAgent } from '../../support/agent.ts';
import { sandbox } from '../../support/index.ts';
import { lacks } from '../../support/programs.ts';
import { task } from '../../support/replies.ts';
import { TEMPLATE_NEEDS } from './needs.ts';

test.each([
  ['My Café!', 'my_cafe'],
  ['3d-viewer', 'lib3d_viewer'],
  ['Template', 'libtemplate'],
])('the project %s is %s in C++', (name, identifier) => {
  const files = cppTemplate(name);
  expect(files.get(`include/${identifier}/version.hpp`)).toContain(`namespace ${identifier} {`);
  expect([...files].flat().join()).not.toMatch(/myproject/i);
});

test("init copies the template under the folder's name, and keeps what is there", async () => {
  const box = sandbox({ 'AGENTS.md': 'Mine.\n' });
  const { stdout, stderr } = await box.lemnos('init', '--template', 'cpp');
  expect(stdout).toContain('include/my_projet/version.hpp');
  expect(stderr).toContain('Kept what was there already: AGENTS.md.');
  expect(box.read('AGENTS.md')).toBe('Mine.\n');
  expect(await box.json('init', '--template', 'cpp')).toMatchObject({ files: [] });
});

test.each([
  [{ 'CMakeLists.txt': 'project(other)\n' }, [], 'CMakeLists.txt of its own'],
  [{}, ['--name', '日本語'], 'gives no C++ name'],
  [{}, ['--global'], 'Leave --global out'],
])('init refuses the template before it writes anything: %j %j', async (files, flags, cause) => {
  const box = sandbox(files);
  const { exitCode, stderr } = await box.lemnos('init', '--template', 'cpp', ...flags);
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
  expect(box.git('status', '--porcelain')).toBe('');
});

describe.skipIf(lacks(...TEMPLATE_NEEDS))('with a toolchain', () => {
  test('/orch takes the template from a compile error, through a failing test, to green', async () => {
    const box = sandbox({ '.lemnos/config.json': '{}' });
    await box.lemnos('init', '--template', 'cpp', '--name', 'demo');
    const source = box.read('src/version.cpp');
    const returning = (value) => ({
      write: { 'src/version.cpp': source.replace('return version;', `return ${value};`) },
    });
    const line = source.split('\n').indexOf('    return version;') + 1;
    const agent = scriptAgent(box, {
      task: task({ title: 'Refactor the version parser' }),
      implement: returning('oops'),
      fix: [returning('Version{}'), returning('std::optional{version}')],
    });
    await box.lemnos('task', 'Be explicit about the optional');

    const result = await box.json('orch', '10', '--no-plan');
    expect(result).toMatchObject({ outcome: 'passed', verified: true, files: ['src/version.cpp'] });
    expect(agent.steps()).toEqual(['task', 'implement', 'fix', 'fix', 'review-code']);
    const [compileError, testFailure] = agent.calls('fix').map(({ prompt }) => prompt);
    expect(compileError).toContain(
      `--preset verify\` fails:\n\n- src/version.cpp:${line}:12: error: ‘oops’ was not declared`,
    );
    expect(testFailure).toMatch(/^- tests\/version_test.cpp:\d+: error: Expected equality .* Which is: 1\.22\.333$/m);
  });
});
