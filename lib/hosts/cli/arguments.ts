import { Argument, type Command, Option } from 'commander';
import type * as z from 'zod';
import { tryJson } from '../../base/text.ts';
import { inputSchema, type Operation, parseInput } from '../../operations/operation.ts';

type Schema = z.core.JSONSchema.JSONSchema;

export interface Field {
  key: string;
  flag: string;
  schema: Schema;
  types: string[];
  required: boolean;
}

/** Gives `command` the operation's arguments and flags, and returns a function that reads them back as its input. */
export function declareArguments(command: Command, operation: Operation): () => Record<string, unknown> {
  const positional = operation.positional ?? [];
  const readers = fieldsOf(operation)
    .sort((a, b) => positionOf(a, positional) - positionOf(b, positional))
    .map((field) => {
      const index = positionOf(field, positional);
      const read = index < 0 ? declareFlag(command, field) : declarePositional(command, field, index, positional);
      return () => [field.key, convert(read(), field)] as const;
    });
  return () => Object.fromEntries(readers.map((read) => read()).filter(([, value]) => value !== undefined));
}

/** Validates the input that a command line gave. A refusal names each key as it is typed: `--budget`, `<task>`. */
export function parseArguments(operation: Operation, input: Record<string, unknown>): Record<string, unknown> {
  return parseInput(operation, input, undefined, (key) => {
    const field = fieldsOf(operation).find((each) => each.key === key);
    if (!field) return key;
    return positionOf(field, operation.positional ?? []) < 0 ? `--${field.flag}` : `<${field.flag}>`;
  });
}

/** Turns `--blocked false` into `--no-blocked`. A switch with an optional value would swallow the word after it. */
export function foldSwitchValues(argv: string[], command: Command): string[] {
  const switches = command.options.filter((option) => option.isBoolean()).map(({ long }) => long);
  const words = argv.flatMap((word) => (switches.includes(word.split('=')[0]) ? word.split('=') : word));
  const hasValue = (at: number) => switches.includes(words[at]) && /^(true|false)$/.test(words[at + 1] ?? '');
  return words.flatMap((word, at) => {
    if (hasValue(at - 1)) return [];
    return hasValue(at) && words[at + 1] === 'false' ? `--no-${word.slice(2)}` : word;
  });
}

export function fieldsOf(operation: Operation): Field[] {
  const { properties = {}, required = [] } = inputSchema(operation);
  return Object.entries(properties as Record<string, Schema>).map(([key, schema]) => ({
    key,
    flag: key.replace(/_|(?=[A-Z])/g, '-').toLowerCase(),
    schema,
    types: [schema, ...(schema.anyOf ?? [])].flatMap(({ type }) => type ?? []),
    required: required.includes(key),
  }));
}

function positionOf({ key }: Field, positional: string[]): number {
  return positional.findIndex((name) => name === key || name === `${key}...`);
}

function declarePositional(command: Command, field: Field, index: number, positional: string[]): () => unknown {
  const name = positional[index]?.endsWith('...') ? `${field.flag}...` : field.flag;
  command.addArgument(new Argument(field.required ? `<${name}>` : `[${name}]`, helpFor(field)));
  return () => {
    const value = command.processedArgs[index];
    if (!Array.isArray(value)) return value;
    if (value.length === 0) return undefined;
    return field.types.includes('array') ? value : value.join(' ');
  };
}

function declareFlag(command: Command, field: Field): () => unknown {
  const { flag, types } = field;
  const placeholder = types.includes('boolean') ? '' : types.includes('array') ? ' <values...>' : ' <value>';
  const option = new Option(`--${flag}${placeholder}`, helpFor(field, field.required)).makeOptionMandatory(
    field.required,
  );
  if (types.includes('boolean')) {
    const negation = new Option(`--no-${flag}`, field.schema.description);
    // Help shows whichever of the pair changes something.
    const onByDefault = field.schema.default === true;
    command.addOption(option.hideHelp(onByDefault)).addOption(negation.hideHelp(!onByDefault));
  } else {
    command.addOption(option);
  }
  return () => command.getOptionValue(option.attributeName());
}

function helpFor({ schema, types }: Field, saysRequired = false): string {
  const choices = [schema, ...(schema.anyOf ?? [])].flatMap((variant) => variant.enum ?? []);
  const hasDefault = schema.default !== undefined && !types.includes('boolean') && String(schema.default) !== '';
  const notes = [saysRequired && 'required', choices.join(', '), hasDefault && `default: ${schema.default}`]
    .filter(Boolean)
    .join('; ');
  return [schema.description, notes && `(${notes})`].filter(Boolean).join(' ');
}

/** Words become the type that the schema wants. What does not convert is left for zod to refuse. */
function convert(value: unknown, { types, schema }: Field): unknown {
  if (Array.isArray(value)) return convertList(value, schema);
  if (typeof value !== 'string') return value;
  if (types.includes('null') && (value === '' || value === 'null')) return null;
  const wantsNumber = !types.includes('string') && (types.includes('number') || types.includes('integer'));
  return wantsNumber && value.trim() !== '' && !Number.isNaN(Number(value)) ? Number(value) : value;
}

/** A set of names, such as labels or ids, may also be one word with commas. */
function convertList(words: string[], schema: Schema): unknown[] {
  const isSet = [schema, ...(schema.anyOf ?? [])].some(({ uniqueItems }) => uniqueItems);
  const items = isSet ? words.flatMap((word) => word.split(',')).map((name) => name.trim()) : words;
  const json = words.length === 1 && tryJson(words.join());
  return Array.isArray(json) ? json : items.filter(Boolean);
}
