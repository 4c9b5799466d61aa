import { type SimpleGit, simpleGit } from 'simple-git';
import { gitFailure, tryGit } from './git.ts';

export type GitClient = Pick<SimpleGit, 'status' | 'add' | 'commit' | 'fetch' | 'rebase' | 'push'>;

/** What each method of simple-git hands to `_runTask`: a command line, and the parser of its output. */
interface Task {
  commands: string[];
  parser(stdout: string, stderr: string): unknown;
}

/**
 * git's everyday commands with typed results, run on the user's behalf. simple-git builds each command and parses its
 * output, and `tryGit` runs it. simple-git's own runner cannot end a process tree, and takes a silent failure for
 * success. It has no option for another runner, so its protected method is overridden; the build bundles one version.
 */
export function gitClient(cwd: string): GitClient {
  return Object.assign(simpleGit(cwd), {
    async _runTask({ commands, parser }: Task) {
      const { ok, stdout, stderr } = await tryGit(cwd, commands, { asUser: true });
      if (!ok) throw gitFailure(cwd, commands, `${stdout}\n${stderr}`);
      return parser(stdout, stderr);
    },
  });
}
