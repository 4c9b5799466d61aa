/** The commands that no agent may run in a step, as the patterns of opencode's and Claude Code's permission rules. */
export const GIT_WRITES =
  'add am checkout cherry-pick clean commit merge mv pull push rebase reset restore revert rm stash switch tag worktree'
    .split(' ')
    // Options may come first, as in `git -C . checkout`.
    .flatMap((verb) => [`git ${verb} *`, `git -* ${verb}`, `git -* ${verb} *`]);
