import { expect, test } from 'vitest';
import { mergeWithoutCommit } from '../../lib/repo/commits.ts';
import { joinAdditions, mergeLists } from '../../lib/repo/list-merge.ts';
import { regenerateCommand } from '../../lib/repo/lockfiles.ts';
import { sandbox } from '../support/index.ts';

const conflict = (ours, theirs, base = '') =>
  `<<<<<<< ours\n${ours}||||||| base\n${base}=======\n${theirs}>>>>>>> theirs\n`;

test.each([
  ['two entries', 'CHANGELOG.md', '- a\n', '- b\n', '- a\n- b\n'],
  ['wrapped entries', 'NEWS', '* a,\n  and more\n', '* b\n', '* a,\n  and more\n* b\n'],
  ['one heading from both', 'CHANGELOG.md', '## Next\n\n- a\n\n', '## Next\n\n- b\n\n', '## Next\n\n- a\n- b\n\n'],
  ['an entry from both', 'CHANGELOG.md', '- a\n- c\n', '- b\n- c\n', '- a\n- c\n- b\n'],
  ['ignored paths', '.gitignore', 'dist\n', 'tmp\n', 'dist\ntmp\n'],
  ['a negation, whose order matters', '.gitignore', '*.log\n', '!keep.log\n', undefined],
  ['numbered steps', 'README.md', '3. a\n', '3. b\n', undefined],
  ['two headings', 'CHANGELOG.md', '## 1.1\n- a\n', '## 2.0\n- b\n', undefined],
  ['prose', 'README.md', 'It is on.\n', 'It is off.\n', undefined],
])('additions to a list: %s', (_, file, ours, theirs, joined) => {
  expect(joinAdditions(file, conflict(ours, theirs))).toBe(joined);
});

test('a file with any conflict over an existing line is left whole', () => {
  expect(
    joinAdditions('a.md', `${conflict('- a\n', '- b\n')}\n${conflict('- c\n', '- d\n', '- e\n')}`),
  ).toBeUndefined();
});

test('a list keeps its bytes and line ends, and code is never joined', async () => {
  const files = (text) => ({ 'log é.md': `\uFEFF# Log\r\n${text}`, 'list.js': text });
  const box = sandbox(files(''));
  box.git('switch', '--quiet', '--create', 'other');
  box.write(files('- ß\r\n'));
  box.commit('Theirs');
  box.git('switch', '--quiet', 'main');
  box.write(files('- é\r\n'));
  box.commit('Ours');
  const identity = { GIT_COMMITTER_NAME: 'a', GIT_COMMITTER_EMAIL: 'a@example.com' };

  expect(await mergeLists(box.root, await mergeWithoutCommit(box.root, 'other', identity))).toEqual(['list.js']);
  expect(box.read('log é.md')).toBe('\uFEFF# Log\r\n- é\r\n- ß\r\n');
});

test('a lockfile is regenerated only from a manifest that the work changed', () => {
  expect(regenerateCommand('api/Cargo.lock', ['api/core/Cargo.toml'])).toBe('cargo update --workspace');
  expect(regenerateCommand('api/Cargo.lock', ['api/Cargo.lock', 'web/Cargo.toml'])).toBeUndefined();
  expect(regenerateCommand('constructor', ['package.json'])).toBeUndefined();
});
