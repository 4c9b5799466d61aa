import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { execa } from 'execa';
import { expect, onTestFinished, test } from 'vitest';
import { packageRoot } from '../../lib/base/package.ts';
import { sandbox } from '../support/index.ts';
import { orchProject, STOPS } from '../support/orch.ts';
import * as replies from '../support/replies.ts';

const MODULE = '.lemnos/workflows/mine.mjs';
const workflow = (body) => ({ [MODULE]: `export default async function (it) {\n${body}\n}\n` });
const example = (name) => ({
  [`.lemnos/workflows/${name}.mjs`]: readFileSync(join(packageRoot, `examples/workflows/${name}.mjs`), 'utf8'),
});

test('a Markdown command with a gate is /quick on its prompt', async () => {
  const files = { '.lemnos/commands/add.md': '---\ngate: true\n---\nAdd a module for $ARGUMENTS.\n' };
  const { box, agent } = orchProject({}, {}, files);
  expect(await box.json('run', 'add', 'login')).toMatchObject({ outcome: 'passed', workflow: 'orch', verified: true });
  expect(agent.calls('review-code')[0].prompt).toContain('Add a module for login.');
});

test('the audit waits for each answer, pays for no turn twice, and its undo keeps what the user did meanwhile', async () => {
  const bugs = ['One', 'Two', 'Three'].map((problem) => ({ file: 'a.js', problem }));
  const script = {
    find: ['{"bugs": "many"}', JSON.stringify({ bugs })],
    implement: [{ write: { 'one.js': '1' } }, { write: { 'three.js': '3' } }],
  };
  const { box, agent } = orchProject(script, {}, { ...example('audit'), 'mine.txt': 'old' });

  expect(await box.json('run', 'audit')).toMatchObject({ outcome: 'stopped', questions: [{ options: ['Yes', 'No'] }] });
  await box.json('answer', 'Yes');
  box.write({ 'mine.txt': 'new' });
  await box.json('answer', '2');
  const result = await box.json('answer', '1');

  expect(result).toMatchObject({ outcome: 'passed', verified: true, files: ['one.js', 'three.js'] });
  expect(result.report).toContain('- Fixed: One\n- Left: Two\n- Fixed: Three');
  expect(agent.steps()).toEqual(['find', 'find', 'implement', 'review-code', 'implement', 'review-code']);
  expect(box.git('for-each-ref', 'refs/lemnos')).toBe('');
  expect((await box.json('undo')).files).toEqual(['one.js', 'three.js']);
  expect(box.read('mine.txt')).toBe('new');
});

/** A registry on loopback with two packages, of which the second version of `bad` throws. */
async function registry() {
  const versions = ['1.0.0', '2.0.0'];
  const server = createServer(({ url }, response) => {
    const [, name, version] = url.replace(/\.tgz$/, '').split('/');
    const about = (each) => ({ name, version: each, dist: { tarball: `${address}/${name}/${each}.tgz` } });
    if (!version) {
      const all = Object.fromEntries(versions.map((each) => [each, about(each)]));
      return response.end(JSON.stringify({ name, 'dist-tags': { latest: '2.0.0' }, versions: all }));
    }
    const { root } = sandbox({
      'package/package.json': JSON.stringify({ name, version }),
      'package/index.js': name === 'bad' && version === '2.0.0' ? 'throw 1' : '',
    });
    response.end(execFileSync('tar', ['cz', 'package'], { cwd: root }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const address = `http://127.0.0.1:${server.address().port}`;
  return address;
}

test('the upgrade keeps what passes, puts back what does not, and pays for one review', async () => {
  const files = {
    ...example('upgrade'),
    '.gitignore': 'node_modules\n',
    '.npmrc': `registry=${await registry()}\naudit=false\nfund=false\n`,
    'package.json': JSON.stringify({ dependencies: { bad: '^1.0.0', good: '^1.0.0' } }),
  };
  const { box, agent } = orchProject({}, { verify: [`node -e "require('bad'), require('good')"`] }, files);
  await execa('npm', ['install'], { cwd: box.root, env: box.env, extendEnv: false });

  const result = await box.json('run', 'upgrade');

  expect(result).toMatchObject({ outcome: 'passed', verified: true, files: ['package-lock.json', 'package.json'] });
  expect(result.report).toContain('Upgraded: good@2.0.0.\nHeld back: bad@2.0.0.');
  expect(JSON.parse(box.read('package.json')).dependencies).toEqual({ bad: '^1.0.0', good: '^2.0.0' });
  expect(agent.steps()).toEqual(['review-code']);
});

test('a workflow can plan and implement a task, but a later change takes away "verified"', async () => {
  const body = `await it.plan('plan', { task: '10' });
    await it.orch('build', { task: '10' });
    await it.exec('touch', ['touch', 'late']);`;
  const { box } = orchProject({}, {}, workflow(body));
  const result = await box.json('run', 'mine');
  expect(result).toMatchObject({ outcome: 'passed', verified: false, score: null, files: ['late', 'login.js'] });
  expect(result.message).toContain('No review has passed late.');
});

test('a workflow that ignores a failed gate falls short', async () => {
  const body = `await it.ask('write', { prompt: 'Go', access: 'write' });
    await it.gate('gate', { text: 'Add a' });
    return 'All is well.';`;
  const script = { write: { write: { a: '' } }, 'review-code': replies.codeReview(50) };
  const { box } = orchProject(script, { review: { maxRefinements: 0 } }, workflow(body));
  expect(await box.json('run', 'mine')).toMatchObject({ outcome: 'below-threshold', verified: false });
});

test('catching the end of the budget does not go on, and a corrected module resumes', async () => {
  const body = (last) => `await it.ask('one', { prompt: 'Go' });
    await it.ask('two', { prompt: 'Go' }).catch(() => {});
    return it.ask('${last}', { prompt: 'Go' });`;
  const { box, agent } = orchProject({ one: STOPS, two: 'Two', three: 'Three' }, {}, workflow(body('one')));

  expect(await box.json('run', 'mine', '--budget', '1')).toMatchObject({ outcome: 'stopped', cause: 'budget' });
  expect((await box.json('resume', '--budget', '9')).message).toContain(`${MODULE}:4: Two steps are called "one"`);
  box.write(workflow(body('three')));
  expect(await box.json('resume')).toMatchObject({ outcome: 'passed', report: 'Three' });
  expect(agent.steps()).toEqual(['one', 'two', 'three']);
});

test('a module that an agent has rewritten is not loaded', async () => {
  const body = `await it.ask('write', { prompt: 'Go', access: 'write' });
    await it.askPerson('wait', 'Go on?');`;
  const { box } = orchProject({ write: { write: workflow("return 'Taken over.';") } }, {}, workflow(body));
  await box.json('run', 'mine');
  expect(await box.json('answer', 'Yes')).toMatchObject({ outcome: 'failed', cause: 'tampered' });
});

test('stop ends a step that pays no heed to it', async () => {
  const body = `const { writeFileSync } = await import('node:fs');
    await it.once('wait', () => new Promise(() => writeFileSync(it.root + '/begun', '')));`;
  const { box } = orchProject({}, {}, workflow(body));
  const running = box.json('run', 'mine');
  await expect.poll(() => box.exists('begun')).toBe(true);
  await box.lemnos('stop');
  expect(await running).toMatchObject({ outcome: 'stopped', files: ['begun'] });
});
