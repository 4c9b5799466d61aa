// Rewords text that was written for a shell, so that it names what a person can type in the chat.
import type { FormatCommand } from '../../base/text.ts';
import { formatForShell, quoted } from '../../operations/operation.ts';
import type { SlashCommand } from '../../workflows/commands.ts';

export function formatForChat(commands: SlashCommand[]): FormatCommand {
  return (words) => {
    const command = commands.find(({ runs }) => runs === words[0]);
    return command ? [`/${command.name}`, ...words.slice(1).map(quoted)].join(' ') : formatForShell(words);
  };
}

/** Turns `lemnos plan 10` into `/auto_plan 10`. A command that only a shell has, such as `lemnos init`, stays. */
export function withSlashCommands(text: string, commands: SlashCommand[]): string {
  return text.replace(/(?<=`|^Usage: )lemnos ([\w-]+)/gm, (inShell, word) => {
    const command = commands.find(({ runs }) => runs === word);
    return command ? `/${command.name}` : inShell;
  });
}

/** A command's help without the options that only a shell has. */
export function helpForChat(help: string): string {
  return help.replace(/\n+Global Options:.*?(?=\n\n|$)/s, '').replace(/\n+lemnos --version.*/, '');
}
