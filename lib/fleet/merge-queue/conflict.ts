import { readFileSync, statSync } from 'node:fs';
import { join, posix } from 'node:path';
import { LemnosError, messageOf } from '../../base/errors.ts';
import { mergeWithoutCommit } from '../../repo/commits.ts';
import { git } from '../../repo/git.ts';
import { InvalidReply } from '../../runs/agent-step.ts';
import { Key } from '../../runs/key.ts';
import type { Run } from '../../runs/run.ts';
import { taskSource } from '../../workflows/background.ts';
import type { JobSpec } from '../executors/executor.ts';
import { isFatal } from '../executors/local/executor.ts';
import type { Workspace } from '../job/workspace.ts';
import type { Repository } from '../repository.ts';

const MAX_CONFLICTS = 40;
const MARKER = /^(?:<{7}|>{7})(?: |\r?$)/m;

const CONFLICTS = new Key<{ onto: string; files: string[]; unmarked?: string }>('conflicts');
const REPAIRED = new Key<string>('repaired');

export interface Conflict {
  spec: JobSpec;
  workspace: Workspace;
  /** The job's reviewed work. */
  commit: string;
  /** The integration branch. */
  tip: string;
}

/** Has an agent resolve the conflicts in the job's own worktree, and returns the merge commit. */
export async function repairConflict(
  run: Run,
  { identity }: Repository,
  { spec, workspace, commit, tip }: Conflict,
): Promise<string> {
  const { top, prefix } = workspace.checkout;
  const startOver = () => git(top, ['reset', '--quiet', '--hard', commit]);
  const { onto, files, unmarked } = await run.once(CONFLICTS, async () => {
    // A merge that was killed may have written files that the index does not know. This makes them known.
    await git(top, ['read-tree', '--reset', '-u', tip]);
    await startOver();
    const files = await mergeWithoutCommit(top, tip, identity);
    return { onto: tip, files, unmarked: files.find((file) => !hasMarkers(join(top, file))) };
  });

  return run.once(REPAIRED, async () => {
    try {
      if (files.length > MAX_CONFLICTS) throw new Error(`That is over the ${MAX_CONFLICTS} that an agent may repair.`);
      // Nothing would show whether an agent had resolved it.
      if (unmarked) throw new Error(`${unmarked} is binary, or was deleted on one side, so a person must choose.`);
      await run.ask({
        step: 'resolve-conflict',
        role: 'coder',
        access: 'write',
        async prompt() {
          const documents = run.documents();
          return run.render('templates/resolve-conflict', {
            task: taskSource(documents.findTask(spec.task.path), documents),
            files: files.map((file) => posix.relative(`/${prefix}`, `/${file}`)),
            landed: await git(top, ['log', '--format=- %s', '--max-count=20', `${commit}..${onto}`]),
            checks: spec.checks,
          });
        },
        read() {
          const unresolved = files.filter((file) => hasMarkers(join(top, file)));
          if (unresolved.length) throw new InvalidReply(`Conflict markers remain in ${unresolved.join(', ')}.`);
        },
      });
    } catch (error) {
      if (isFatal(error)) throw error;
      await startOver();
      throw new LemnosError('conflict', `merge conflicts: ${files.join(', ')}. ${messageOf(error)}`);
    }
    // Only the conflicting files are taken: nothing else that the agent touched has been reviewed.
    await git(top, ['update-index', '--add', '--remove', '--', ...files]);
    return workspace.advance(
      await git(top, ['write-tree']),
      [commit, onto],
      `wip(${spec.ticket.id}): resolve conflicts`,
    );
  });
}

function hasMarkers(path: string): boolean {
  return (statSync(path, { throwIfNoEntry: false })?.isFile() ?? false) && MARKER.test(readFileSync(path, 'utf8'));
}
