// What programs may rely on, one fact a line. Add to the record with `npx vitest run test/contract --update`.
// A line may go only where something wider takes its place.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { Config } from '../../lib/base/config-schema.ts';
import { packageRoot } from '../../lib/base/package.ts';
import { fieldsOf } from '../../lib/hosts/cli/arguments.ts';
import { hostOperations } from '../../lib/hosts/cli/host-operations.ts';
import * as library from '../../lib/index.ts';
import { inputSchema } from '../../lib/operations/operation.ts';
import { loadOperations, toolsets } from '../../lib/operations/table.ts';
import { EXIT_CODES } from '../../lib/runs/events.ts';
import { listCommands } from '../../lib/workflows/commands.ts';

const RECORD = join(import.meta.dirname, 'surface.txt');
const BOUNDS = ['minimum', 'exclusiveMinimum', 'maximum', 'minLength', 'maxLength', 'minItems', 'maxItems', 'pattern'];

/** All that a schema accepts, and what it takes for a missing value. */
function factsOf(path, schema) {
  const { type, properties = {}, required = [], items, additionalProperties: others, anyOf, oneOf } = schema;
  const bounds = BOUNDS.filter((key) => key in schema && Math.abs(schema[key]) !== Number.MAX_SAFE_INTEGER);
  const values = schema.enum ?? ('const' in schema ? [schema.const] : []);
  const own = values.length
    ? values.map((value) => JSON.stringify(value))
    : [type ?? []].flat().map((name) => [name, ...bounds.map((key) => `${key} ${schema[key]}`)].join(', '));
  return [
    ...own.map((fact) => `${path}: ${fact}`),
    ...('default' in schema && type !== 'object' ? [`${path} = ${JSON.stringify(schema.default)}`] : []),
    ...(required.length
      ? [`${path} needs ${required.join(', ')}`]
      : Object.keys(properties).length
        ? [`${path} needs nothing`]
        : []),
    ...Object.entries(properties).flatMap(([key, property]) => factsOf(`${path}.${key}`, property)),
    ...(items ? factsOf(`${path}[]`, items) : []),
    ...(others ? factsOf(`${path}.*`, others) : []),
    ...(anyOf ?? oneOf ?? []).flatMap((variant) => factsOf(path, variant)),
  ];
}

function commandFacts(operation) {
  const { command, positional = [] } = operation;
  const flags = fieldsOf(operation).filter(({ key }) => !positional.some((name) => name.replace('...', '') === key));
  return [
    `cli ${command}`,
    ...positional.map((name, index) => `cli ${command} argument ${index + 1}: ${name}`),
    ...flags.map(({ flag }) => `cli ${command} --${flag}`),
    ...factsOf(`input ${operation.name}`, inputSchema(operation)),
  ];
}

async function surface() {
  const offered = Object.entries(toolsets).map(async ([name, set]) =>
    (await loadOperations([set])).flatMap((operation) => [
      `route POST /api/${operation.name}`,
      ...(operation.terminalOnly ? [] : [`tool ${operation.name} in ${name}`]),
    ]),
  );
  const types = readFileSync(join(packageRoot, 'lib/index.ts'), 'utf8').matchAll(/^export type (?:\{ (.+) \}|(\w+))/gm);
  const facts = [
    ...[...(await loadOperations()), ...hostOperations].flatMap(commandFacts),
    ...(await Promise.all(offered)).flat(),
    ...factsOf('config', z.toJSONSchema(Config, { io: 'input' })),
    ...listCommands(packageRoot).map(({ name, runs }) => `slash /${name} runs ${runs}`),
    ...Object.entries(EXIT_CODES).map(([outcome, code]) => `exit ${code} ${outcome}`),
    ...Object.keys(library).map((name) => `library ${name}`),
    ...Object.keys(library.createLemnos()).map((name) => `library createLemnos().${name}`),
    ...[...types].flatMap(([, list, name]) => (list ?? name).split(', ').map((type) => `library type ${type}`)),
  ];
  return [...new Set(facts)].sort();
}

test('nothing that was public is gone or narrower, and all that is public is on record', async () => {
  const facts = await surface();
  const recorded = existsSync(RECORD) ? readFileSync(RECORD, 'utf8').trimEnd().split('\n') : [];
  expect(recorded.filter((fact) => !facts.includes(fact))).toEqual([]);
  await expect(`${facts.join('\n')}\n`).toMatchFileSnapshot(RECORD);
});
