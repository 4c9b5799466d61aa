import { messageOf, UsageError } from '../../base/errors.ts';
import { printable } from '../../base/text.ts';
import { type ContextOptions, createContext } from '../../operations/context.ts';
import {
  type FormatCommand,
  formatForShell,
  type Operation,
  parseInput,
  quoted,
  runOperation,
} from '../../operations/operation.ts';
import { loadOperations } from '../../operations/table.ts';
import { listCommands, readCommand, type SlashCommand } from '../../workflows/commands.ts';
import { fieldsOf } from '../cli/arguments.ts';
import { parseCommandLine } from '../cli/program.ts';
import type { CommandReply } from './channel.ts';

/** Runs `/name text` as the command line that it stands for. No shell ever sees the text. */
export async function runSlashCommand(name: string, text: string, options: ContextOptions): Promise<CommandReply> {
  const warnings: string[] = [];
  const context = createContext({ ...options, warn: (message) => warnings.push(`warning: ${message}`) });
  try {
    const { root } = context.project;
    const { runs } = readCommand(root, name);
    const operation = (await loadOperations()).find(({ command }) => command === runs);
    const words =
      operation && takesProse(operation) && !/^(?:--help|-h)$/.test(text.trim())
        ? splitProse(text, operation)
        : splitWords(text);
    const invocation = await parseCommandLine([...runs.split(' '), ...words]);
    if ('help' in invocation) return { text: invocation.help, refused: false };
    if (invocation.dir)
      throw new UsageError('bad-arguments', "A slash command works on this chat's project. Leave --dir out.");

    const input = parseInput(invocation.operation, invocation.input);
    const output = await runOperation(invocation.operation, input, context);
    const shown = invocation.operation.present(output, input, spellForChat(listCommands(root)));
    return { text: printable([shown, ...warnings].join('\n')), refused: false };
  } catch (error) {
    return { text: messageOf(error), refused: error instanceof UsageError };
  }
}

/** Words, where quotes at the start of one hold it together. An apostrophe or a backslash is just a character. */
export function splitWords(text: string): string[] {
  return [...text.matchAll(/(--[\w-]+=)?(?:"([^"]*)"|'([^']*)'|“([^”]*)”)(?!\S)|\S+/g)].map(
    ([whole, flag = '', ...inQuotes]) => {
      const inner = inQuotes.find((part) => part !== undefined);
      return inner === undefined ? whole : flag + inner;
    },
  );
}

/** Prose stays exactly as typed. Only the operation's own flags, at its start or end, are taken out of it. */
function splitProse(text: string, operation: Operation): string[] {
  const fields = fieldsOf(operation).filter(({ key }) => !operation.positional?.includes(`${key}...`));
  const flag = fields
    .map(({ flag, types }) => (types.includes('boolean') ? `--(?:no-)?${flag}` : `--${flag}[= ]\\S+`))
    .join('|');
  const leading = new RegExp(`^(?:\\s*(?:${flag})(?!\\S))*`).exec(text)?.[0] ?? '';
  const rest = text.slice(leading.length).trimEnd();
  const trailing = new RegExp(`(?:\\s(?:${flag}))*$`).exec(rest)?.[0] ?? '';
  const prose = rest.slice(0, rest.length - trailing.length).trim();
  return [...splitWords(`${leading} ${trailing}`), ...(prose ? ['--', prose] : [])];
}

function takesProse({ positional = [] }: Operation): boolean {
  return positional.length === 1 && positional[0]?.endsWith('...') === true;
}

function spellForChat(commands: SlashCommand[]): FormatCommand {
  return (words) => {
    const command = commands.find(({ runs }) => runs === words[0]);
    return command ? [`/${command.name}`, ...words.slice(1).map(quoted)].join(' ') : formatForShell(words);
  };
}
