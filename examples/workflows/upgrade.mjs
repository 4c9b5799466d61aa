// Upgrade npm dependencies one at a time, and keep those that pass the checks
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';

/** @type {import('lemnos').WorkflowFunction} */
export default async function upgrade({ text, root, once, exec, check, gate }) {
  if (!(await check('before')).passed) return { passed: false, report: 'The checks must pass before an upgrade.' };
  const { stdout } = await exec('outdated', ['npm', 'outdated', '--json', ...text.split(' ').filter(Boolean)]);
  const { error, ...outdated } = JSON.parse(stdout);
  if (error) return { passed: false, report: `npm says: ${error.summary}` };

  const manifests = ['package.json', 'package-lock.json'].map((file) => join(root, file));
  const [kept, heldBack] = [[], []];
  for (const [name, { latest }] of Object.entries(outdated)) {
    const release = `${name}@${latest}`;
    const saved = await once(`save ${name}`, () => Promise.all(manifests.map((file) => readFile(file, 'utf8'))));
    const installed = await exec(`install ${name}`, ['npm', 'install', release]);
    if (installed.ok && (await check(`check ${name}`)).passed) {
      kept.push(release);
    } else {
      await once(`restore ${name}`, () => Promise.all(manifests.map((file, index) => writeFile(file, saved[index]))));
      await exec(`reinstall ${name}`, ['npm', 'install']);
      heldBack.push(release);
    }
  }
  await gate('review', { text: `Upgrade to ${kept.join(', ')}, and change nothing else.` });
  return `Upgraded: ${kept.join(', ') || 'nothing'}.\nHeld back: ${heldBack.join(', ') || 'nothing'}.`;
}
