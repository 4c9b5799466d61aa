import { oneLine, printable, truncate } from '../../base/text.ts';
import type { CommandReply, Invocation } from './channel.ts';

/** A command's reply as it stays in the chat. opencode does not show the typed line, so a refusal repeats it. */
export function chatMessage({ name, text: typed }: Invocation, { text, refused }: CommandReply): string {
  // On the same line as the command's name, a table's header would be out of line with its rows.
  const beginsWithTable = /^[^\n]* {2}/.test(text);
  const line = refused && typed.trim() ? `\n\nYou typed: /${name} ${truncate(oneLine(printable(typed)), 500)}` : '';
  return `/${name}:${beginsWithTable ? '\n' : ' '}${text}${line}`;
}
