import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import type { Sandbox } from './sandbox.ts';

export function installHook(box: Sandbox, name: string, script: string) {
  writeFileSync(box.path(`.git/hooks/${name}`), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
}

/** Runs `script` after each `git <subcommand>`, in its folder, before git's caller hears of it. No hook would run. */
export function afterGit(box: Sandbox, subcommand: string, script: string) {
  const folder = join(box.base, 'bin');
  const wrapper = `#!/bin/sh
PATH='${box.env.PATH}'
git "$@" || exit
case " $* " in *" ${subcommand} "*) (${script}) >/dev/null 2>&1;; esac
exit 0
`;
  mkdirSync(folder);
  writeFileSync(join(folder, 'git'), wrapper, { mode: 0o755 });
  box.env.PATH = folder + delimiter + box.env.PATH;
}

/** Kills a process and the git commands that it is running, as a power cut would: git cannot remove its locks. */
export function killWithGit(pid: number) {
  process.kill(pid, 'SIGSTOP');
  for (const child of readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? []) {
    if (readFileSync(`/proc/${child}/comm`, 'utf8') === 'git\n') process.kill(Number(child), 'SIGKILL');
  }
  process.kill(pid, 'SIGKILL');
}
