// Records the scenarios with a built release: npx tsx test/contract/journals/record.ts <its folder> [scenario...]
// The recordings go to test/contract/journals-<format>. One that exists is never replaced.
import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { homedir, tmpdir } from 'node:os';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { Sandbox } from '../../support/sandbox.ts';
import { type Cut, capture, scriptUsersAgent, writeRecording } from './recording.ts';
import { SCENARIOS } from './scenarios.ts';

const [release, ...chosen] = process.argv.slice(2);
if (!release) throw new Error('Name the folder of a built release.');

const localPaths = [tmpdir(), homedir(), resolve(release), process.cwd()];

// A release appends each journal line with one call, so the run stands still while its files are read.
let onLine: ((descriptor: number, event) => void) | undefined;
const { writeFileSync } = fs;
fs.writeFileSync = (file, data, options) => {
  writeFileSync(file, data, options);
  if (typeof file === 'number' && String(data).startsWith('{"type":')) onLine?.(file, JSON.parse(String(data)));
};
syncBuiltinESMExports();
const { createLemnos } = await import(pathToFileURL(resolve(release, 'dist/lib/index.js')).href);

for (const name of chosen.length ? chosen : Object.keys(SCENARIOS)) await record(name);

async function record(name: string) {
  const { files, uncommitted = {}, config = {}, script, before = [], call } = SCENARIOS[name];
  const box = new Sandbox({ ...files, '.lemnos/config.json': JSON.stringify(config) });
  for (const variable of Object.keys(process.env)) if (variable !== 'TMPDIR') delete process.env[variable];
  Object.assign(process.env, box.env);
  box.write(uncommitted);
  scriptUsersAgent(box, script);
  const lemnos = createLemnos({ directory: box.root });
  for (const earlier of before) await lemnos.call(...earlier);

  const cuts: Cut[] = [];
  const journals = new Map<number, { ticket?: string; turnKeys: string[] }>();
  let format = 0;
  let previous = {};
  onLine = (descriptor, { type, key, turn, label, version, workflow, subject }) => {
    if (type === 'started') {
      format = version;
      journals.set(descriptor, { ticket: workflow === 'job' ? subject : undefined, turnKeys: [] });
    }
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
  const { outcome, message } = await lemnos.call(...call);
  onLine = undefined;
  box.remove();

  const leak = localPaths.find((path) => JSON.stringify(cuts).includes(`${path}/`));
  if (leak) throw new Error(`The recording of ${name} names ${leak}, so it was not saved.`);
  writeRecording(format, name, cuts);
  console.log(`${name}: ${cuts.length} lines, ${outcome}. ${message}`);
}
