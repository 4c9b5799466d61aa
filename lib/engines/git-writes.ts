const VERBS =
  'add am checkout cherry-pick clean commit merge mv pull push rebase reset restore revert rm stash switch tag worktree'.split(
    ' ',
  );

/** The commands that no agent may run in a step, as the patterns of opencode's and Claude Code's permission rules. */
export const GIT_WRITES = VERBS
  // Options may come first, as in `git -C . checkout`.
  .flatMap((verb) => [`git ${verb} *`, `git -* ${verb}`, `git -* ${verb} *`]);

const OPTIONS = /(?:(?:-[Cc] +(?:"[^"]*"|'[^']*'|[^\s"']+)|--\S+|-[pP]) +)*/.source;
const GIT_WRITE = new RegExp(`(?:^|[;&|({\`\\n]) *(?:\\w+=\\S* +)*git +${OPTIONS}(?:${VERBS.join('|')})(?![\\w-])`);

/** Whether a shell line runs one of those commands, for an engine that has no rules of its own. */
export function writesGit(line: string): boolean {
  return GIT_WRITE.test(line);
}
