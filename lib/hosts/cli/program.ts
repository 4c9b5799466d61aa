import { Command, CommanderError } from 'commander';
import { UsageError } from '../../base/errors.ts';
import { table } from '../../base/text.ts';
import type { Operation } from '../../operations/operation.ts';
import { loadOperations, toolsets } from '../../operations/table.ts';
import { declareArguments, foldSwitchValues } from './arguments.ts';
import { groupCommands } from './help-groups.ts';
import { describeRefusal } from './usage-errors.ts';

export type Invocation =
  { operation: Operation; input: Record<string, unknown>; dir?: string; sandbox?: boolean } | { help: string };

/** Reads a command line. `hostOperations` are the commands that start another host, such as `mcp`. */
export async function parseCommandLine(argv: string[], hostOperations: Operation[] = []): Promise<Invocation> {
  let help = '';
  const program = new Command('lemnos')
    .description('From a chat to reviewed, tested code. Models write, code decides.')
    .option('--dir <path>', 'the project folder (default: the current one)')
    .option('--json', 'print one JSON value; progress goes to stderr')
    .option('--sandbox', 'run checks and agents in the sandbox, or not at all')
    // main.ts answers it. As an option, it would be found inside any text that starts with -V.
    .addHelpText('after', '\n`lemnos <command> --help` shows its arguments.\n`lemnos --version` prints the version.')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ writeOut: (text) => (help += text), writeErr: (text) => (help += text), outputError() {} })
    .exitOverride();

  if (argv.at(-1) === '--dir') throw new UsageError('bad-arguments', '--dir needs the path of your project.');
  const words = program.parseOptions(argv).operands.filter((word, index) => index > 0 || word !== 'help');
  const sets = Object.values(toolsets);
  const named = sets.filter(({ group }) => group && group.word === words[0]);
  const isCalled = ({ command }: Operation) =>
    command.split(' ').every((word, index) => word === words[index]?.replaceAll('_', '-'));
  const operations: Operation[] = [];
  // No further than the set that has the command.
  for (const set of named.length ? named : sets.filter(({ group }) => !group)) {
    if (!operations.some(isCalled)) operations.push(...(await loadOperations([set])));
  }
  if (named.length === 0) operations.push(...hostOperations);

  const group = named[0]?.group;
  if (group?.daily && argv.every((word) => !/^(?:help|-h|--help)$/.test(word)) && words.length === 1)
    return { help: dailyHelp(group.word, group.daily, operations) };

  let invocation: Invocation | undefined;
  let line = argv;
  let calledCommand: Command | undefined;
  const groups = new Map<string | undefined, Command>();
  const addGroups = () => {
    for (const { group } of sets) {
      if (group && !groups.has(group.word))
        groups.set(group.word, program.command(group.word).description(group.description));
    }
  };
  if (named.length) addGroups();
  const called = operations.filter(isCalled);
  for (const operation of called.length ? called : operations) {
    const [first = '', verb] = operation.command.split(' ');
    const command = (groups.get(first) ?? program).command(verb ?? first).description(operation.description);
    const readInput = declareArguments(command, operation);
    // A verb may also be spelled as in its tool's name: `ticket add_comment`.
    if (called.length && verb?.includes('-')) command.alias(verb.replaceAll('-', '_'));
    if (called.length) {
      line = foldSwitchValues(line, command);
      calledCommand = command;
    }
    command.action(() => {
      invocation = { operation, input: readInput(), dir: program.opts().dir, sandbox: program.opts().sandbox };
    });
  }
  addGroups();
  groupCommands(program);

  try {
    program.parse(line, { from: 'user' });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (!help) {
      const command = ['lemnos', called[0]?.command ?? named[0]?.group?.word, '--help'].filter(Boolean).join(' ');
      throw new UsageError('bad-arguments', `${describeRefusal(error, calledCommand)} See \`${command}\`.`);
    }
  }
  return invocation ?? { help: help.trimEnd() };
}

function dailyHelp(word: string, verbs: string[], operations: Operation[]): string {
  const rows = verbs.map((verb) => [
    `  ${verb}`,
    operations.find(({ command }) => command === `${word} ${verb}`)?.description ?? '',
  ]);
  return `Usage: lemnos ${word} <verb>\n\n${table(rows)}\n\n\`lemnos ${word} --help\` lists every verb.`;
}
