import type { Command, CommanderError } from 'commander';

/** Says in a sentence why a command line was refused. `command` is the one that was called, if any was. */
export function describeRefusal({ code, message }: CommanderError, command: Command | undefined): string {
  const word = /'(.*)'/.exec(message)?.[1] ?? '';
  const flag = word.split(' ')[0];
  const suggestion = /\((Did you mean .*\?)\)/.exec(message)?.[1];
  const withSuggestion = (sentence: string) => [sentence, suggestion].filter(Boolean).join(' ');
  switch (code) {
    case 'commander.unknownCommand':
      return withSuggestion(`There is no command "${word}".`);
    case 'commander.unknownOption':
      return withSuggestion(`This command has no option ${word}.`);
    case 'commander.missingArgument':
      return `<${word}> is missing.`;
    case 'commander.missingMandatoryOptionValue':
      return `${flag} is missing.`;
    case 'commander.optionMissingArgument':
      return `${flag} needs a value.`;
    case 'commander.excessArguments': {
      const extra = command?.args.slice(command.registeredArguments.length).join(' ');
      return `This command has no place for "${extra}". Put quotes around a value that has spaces.`;
    }
    default:
      return message.replace(/^error: /, '');
  }
}
