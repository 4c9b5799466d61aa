// Records samples with a built release: npx tsx test/contract/journals/record.ts <its folder> [name...]
// A name is a scenario, a project or `outputs`. A sample is filed under its format, and one that exists is never replaced.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { homedir, tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { Sandbox } from '../../support/sandbox.ts';
import { outputFacts } from '../outputs/tour.ts';
import { PROJECTS } from './projects.ts';
import { type Cut, capture, scriptUsersAgent, writeRecording } from './recording.ts';
import { SCENARIOS, type Scenario } from './scenarios.ts';

const [release, ...chosen] = process.argv.slice(2);
if (!release) throw new Error('Name the folder of a built release.');

const localPaths = [tmpdir(), homedir(), resolve(release), process.cwd()];

// A release appends each journal line with one call, so the run stands still while its files are read.
let format = 0;
let onLine: ((descriptor: number, event) => void) | undefined;
const { writeFileSync } = fs;
fs.writeFileSync = (file, data, options) => {
  writeFileSync(file, data, options);
  if (typeof file !== 'number' || !String(data).startsWith('{"type":')) return;
  const event = JSON.parse(String(data));
  if (event.type === 'started') format = event.version;
  onLine?.(file, event);
};
syncBuiltinESMExports();
const library = await import(pathToFileURL(resolve(release, 'dist/lib/index.js')).href);

for (const name of chosen.length ? chosen : [...Object.keys({ ...SCENARIOS, ...PROJECTS }), 'outputs']) {
  const { files, config = {} } = SCENARIOS[name] ?? {};
  const box = new Sandbox({ ...files, '.lemnos/config.json': JSON.stringify(config) });
  for (const variable of Object.keys(process.env)) if (variable !== 'TMPDIR') delete process.env[variable];
  Object.assign(process.env, box.env);
  try {
    await record(name, box);
  } finally {
    box.remove();
  }
}

async function record(name: string, box: Sandbox) {
  if (name === 'outputs') {
    const text = `${(await outputFacts(box, library)).join('\n')}\n`;
    return writeFileSync(join(import.meta.dirname, `../outputs/format-${format}.txt`), text, { flag: 'wx' });
  }
  const { call } = library.createLemnos({ directory: box.root });
  await PROJECTS[name]?.(box, call);
  const cuts = name in PROJECTS ? [{ line: name, changes: capture(box) }] : await cutsOf(SCENARIOS[name], box, call);
  const leak = localPaths.find((path) => JSON.stringify(cuts).includes(`${path}/`));
  if (leak) throw new Error(`The recording of ${name} names ${leak}, so it was not saved.`);
  writeRecording(format, name, cuts);
}

async function cutsOf({ uncommitted = {}, script, before = [], call: recorded }: Scenario, box: Sandbox, call) {
  box.write(uncommitted);
  scriptUsersAgent(box, script);
  for (const earlier of before) await call(...earlier);

  const cuts: Cut[] = [];
  const journals = new Map<number, { ticket?: string; turnKeys: string[] }>();
  let previous = {};
  onLine = (descriptor, { type, key, turn, label, workflow, subject }) => {
    if (type === 'started')
      journals.set(descriptor, { ticket: workflow === 'job' ? subject : undefined, turnKeys: [] });
    const { ticket, turnKeys } = journals.get(descriptor);
    if (type === 'turn-started') turnKeys[turn] = key;
    const now = capture(box);
    const changed = Object.keys({ ...previous, ...now }).filter(
      (path) => !isDeepStrictEqual(previous[path], now[path]),
    );
    cuts.push({
      line: [ticket, type, type !== 'charge' && (turnKeys[turn] ?? key ?? label)].filter(Boolean).join(' '),
      changes: Object.fromEntries(changed.map((path) => [path, now[path] ?? null])),
    });
    previous = now;
  };
  const { outcome, message } = await call(...recorded);
  onLine = undefined;
  console.log(`${recorded[0]}: ${cuts.length} lines, ${outcome}. ${message}`);
  return cuts;
}
