import type { Project } from '../../base/project.ts';
import { readFiles } from './files.ts';

const SECRET_NAME = /SECRET|PASSW|(?:KEY|TOKEN|PASS|CREDENTIALS?)$/i;
const ASSIGNMENT = /^[ \t]*(?:export )?"?([\w.-]+)"?[ \t]*[=:][ \t]*(?:"([^"\n]*)"|'([^'\n]*)'|(\S+))/gm;
const URL_PASSWORD = /:\/\/[^\s/:@]*:([^\s/@]+)@/;
const MIN_CHARS = 8;
const MAX_WORD_CHARS = 15;

/** Returns a copy of any JSON value, with some of its text replaced. */
export type Mask = <Value>(value: Value) => Value;

/** Hides this machine's secrets, from its environment and its copy list, where a check or an agent has repeated one. */
export function maskSecrets({ root, config }: Project, env = process.env): Mask {
  const assigned = Object.values(readFiles(root, config.fleet.copy)).flatMap((file) =>
    [...Buffer.from(file, 'base64').toString().matchAll(ASSIGNMENT)].map(([, name, ...value]) => [
      name,
      value.join(''),
    ]),
  );
  const secrets = [...Object.entries(env), ...assigned]
    .flatMap(([name = '', value = '']) => (SECRET_NAME.test(name) ? value : (URL_PASSWORD.exec(value)?.[1] ?? [])))
    // To hide a placeholder such as "postgres" would spoil every document that uses the word.
    .filter((secret) => secret.length >= MIN_CHARS && (secret.length > MAX_WORD_CHARS || /[^a-z]/i.test(secret)))
    .sort((a, b) => b.length - a.length);
  return replacing(new Map(secrets.map((secret) => [secret, '[secret]'])));
}

export function replacing(replacements: Map<string, string>): Mask {
  const replace = (text: string) => [...replacements].reduce((sofar, [from, to]) => sofar.replaceAll(from, to), text);
  return (value) => JSON.parse(JSON.stringify(value, (_, part) => (typeof part === 'string' ? replace(part) : part)));
}
