import { expect, test } from 'vitest';
import { openProject } from '../../lib/base/project.ts';
import { Documents } from '../../lib/documents/documents.ts';
import { nextFeatureName, nextTaskName } from '../../lib/documents/numbering.ts';
import { createLemnos } from '../../lib/index.ts';
import { openStore } from '../../lib/tickets/store.ts';
import { backgroundOf } from '../../lib/workflows/background.ts';
import { taskFile, withFeature } from '../support/documents.ts';
import { sandbox } from '../support/index.ts';

const TICKED = '# Plan\n\n## Implementation Checklist\n\n- [x] Write it\n';

function project() {
  const box = sandbox({
    ...withFeature,
    '.task/100_1_10-sign-up.md': taskFile('Sign up'),
    '.plan/100_1_10-sign-up.md': TICKED,
    '.task/0010-logout.md': taskFile('Logout', '\n## Dependencies\n\n- 20\n- 100_1_10\n'),
    '.task/0020-login.md': taskFile('Login'),
    '.plan/0020.md': TICKED,
    '.plan/arch_0020-login.md': '# Architecture\n',
    '.plan/arch_0020-login_research.md': '# Research\n',
  });
  const { call, status } = createLemnos({ directory: box.root });
  return { box, call, status, archive: (input) => call('workflow_archive', input) };
}

test('finished work is archived with its tickets, keeps its numbers, can be depended on, and comes back whole', async () => {
  const { box, call, status, archive } = project();
  await call('to_tickets', { file: '.task/0020-login.md' });
  box.commit('Map');
  const store = openStore(openProject(box.root));

  expect((await archive({ dry_run: true })).files).toHaveLength(8);
  expect(box.git('status', '--porcelain')).toBe('');
  await archive();

  expect([box.list('.task'), box.list('.plan'), box.list('.feature')]).toEqual([
    ['0010-logout.md', 'archive'],
    ['archive'],
    ['archive'],
  ]);
  expect(store.get('T-001')).toMatchObject({ archived: true, status: 'done' });
  expect(await status()).toMatchObject({
    archived: 3,
    features: [],
    tasks: [{ id: '0010', unresolved: [], dependsOn: ['.task/0020-login.md', '.task/100_1_10-sign-up.md'] }],
  });
  const documents = new Documents(box.root);
  expect([nextTaskName(documents, 'Next').id, nextFeatureName(documents, 'Next').id]).toEqual(['0030', '110']);
  const background = backgroundOf(documents.findTask('10'), documents, openProject(box.root).config.digestTokens);
  expect(background.map(({ path }) => path)).toContain('.plan/archive/0020.md');
  expect((await call('to_tickets', { file: '.task/0010-logout.md' })).unresolved).toEqual([]);
  expect(() => documents.findTask('login')).toThrow('lemnos archive 0020-login --restore');

  await archive({ name: '20', restore: true });
  await archive({ name: 'accounts', restore: true });
  expect(box.git('status', '--porcelain', '.task', '.plan', '.feature')).toBe('');
  expect(store.get('T-001').archived).toBe(false);
});

test.each([
  [{ name: '10' }, 'only finished work is archived'],
  [{ name: '100_1_10' }, 'Name the feature'],
  [{ name: '20' }, '.plan/archive/0020.md exists already'],
  [{ restore: true }, 'Name the task or feature'],
])('archiving %j is refused, and moves nothing', async (input, cause) => {
  const { box, archive } = project();
  box.write({ '.plan/archive/0020.md': 'Mine\n' });
  box.commit('Keep');
  await expect(archive(input)).rejects.toThrow(cause);
  expect(box.git('status', '--porcelain')).toBe('');
});
