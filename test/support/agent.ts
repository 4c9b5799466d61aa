import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Sandbox } from './sandbox.ts';
import { completeScript, type Script } from './script.ts';

export interface Call {
  step: string;
  ticket?: string;
  access: string;
  agent: string;
  model?: string;
  prompt: string;
  cwd: string;
  pid: number;
  at: number;
}

/** Makes the sandbox's engine a program that plays `script`. Calling it again starts a new script and a new log. */
export function scriptAgent(box: Pick<Sandbox, 'base' | 'configure'>, script: Script = {}) {
  const folder = join(box.base, 'agent');
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder);
  writeFileSync(join(folder, 'script.json'), JSON.stringify(completeScript(script)));
  writeFileSync(join(folder, 'calls.jsonl'), '');
  box.configure({
    engine: { type: 'command', command: [process.execPath, join(import.meta.dirname, 'scripted-agent.js'), folder] },
  });

  const calls = (step?: string): Call[] =>
    readFileSync(join(folder, 'calls.jsonl'), 'utf8')
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter((call) => !step || call.step === step);
  return { calls, steps: () => calls().map(({ step }) => step) };
}

export function isAlive(pid: number) {
  try {
    return !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch {
    return false;
  }
}
