import { shellMessageOf, UsageError } from '../../base/errors.ts';
import { findRoot } from '../../base/project.ts';
import { setSandboxFlag } from '../../base/sandbox-settings.ts';
import { printable } from '../../base/text.ts';
import { type ContextOptions, createContext } from '../../operations/context.ts';
import { type Context, runOperation } from '../../operations/operation.ts';
import { loadOperations } from '../../operations/table.ts';
import { isOwnCommand, listCommands, RUN, readCommand, type SlashCommand } from '../../workflows/commands.ts';
import { parseArguments } from '../cli/arguments.ts';
import { parseCommandLine } from '../cli/program.ts';
import type { CommandReply } from './channel.ts';
import { formatForChat, helpForChat, withSlashCommands } from './chat-wording.ts';
import { splitWords, toArguments } from './typed-line.ts';

/** Runs `/name text` as the command line that it stands for. No shell ever sees the text. */
export async function runSlashCommand(name: string, text: string, options: ContextOptions): Promise<CommandReply> {
  const warnings: string[] = [];
  let commands: SlashCommand[] = [];
  const reword = (words: string) => printable(withSlashCommands(words, commands));
  const context = createContext({
    ...options,
    warn: (message) => warnings.push(`warning: ${message}`),
    onProgress: (progress) => options.onProgress?.({ ...progress, live: progress.live?.map(reword) }),
  });
  try {
    const root = findRoot(context.directory);
    commands = listCommands(root);
    const command = readCommand(root, name);
    const shown = await (isOwnCommand(command)
      ? run(RUN, `${name} ${text}`, commands, context)
      : run(command.runs, text, commands, context));
    return { text: reword([shown, ...warnings].join('\n')), refused: false };
  } catch (error) {
    return { text: reword(shellMessageOf(error)), refused: error instanceof UsageError };
  }
}

async function run(runs: string, text: string, commands: SlashCommand[], context: Context): Promise<string> {
  const named = (await loadOperations()).find(({ command }) => command === runs);
  const words = named ? await toArguments(text, named, context) : splitWords(text);
  const invocation = await parseCommandLine([...runs.split(' '), ...words]);
  if ('help' in invocation) return helpForChat(invocation.help);
  if (invocation.dir)
    throw new UsageError('bad-arguments', "A slash command works on this chat's project. Leave --dir out.");

  const { operation, sandbox } = invocation;
  if (sandbox) setSandboxFlag();
  const input = parseArguments(operation, invocation.input);
  return operation.present(await runOperation(operation, input, context), input, formatForChat(commands));
}
