import { type Command, Help } from 'commander';

/** The commands of `lemnos --help`, in the order in which they are shown. */
const GROUPS: Record<string, string[]> = {
  'Every day:': ['quick', 'task', 'plan', 'orch', 'status'],
  'When a run needs you:': ['answer', 'resume', 'stop', 'accept', 'undo'],
  'Features and the fleet:': ['auto', 'feature', 'decompose', 'to-tickets', 'fleet', 'ticket', 'dashboard', 'forge'],
  'Reviews:': ['review-changes', 'review-staged', 'review-branch', 'review-fix'],
  'Set-up and upkeep:': ['init', 'doctor', 'notify-test', 'eval', 'archive', 'clean', 'uninstall'],
  'For scripts and other programs:': ['run', 'start', 'poll', 'delegate', 'mcp', 'worker', 'ui'],
  'Tool sets:': ['code', 'models', 'cpp', 'graphics'],
};

/** Has the program's help list its commands by group. A command that no group names comes last. */
export function groupCommands(program: Command): void {
  const grouped = Object.entries(GROUPS).flatMap(([heading, names]) =>
    names.flatMap((name) => program.commands.find((command) => command.name() === name)?.helpGroup(heading) ?? []),
  );
  program.configureHelp({
    visibleCommands: () => [...new Set([...grouped, ...program.commands])],
    // Commander would order the groups as their commands were added.
    groupItems: (_added, visible, groupOf) => new Help().groupItems(visible, visible, groupOf),
    subcommandTerm: (command) => command.name(),
  });
}
