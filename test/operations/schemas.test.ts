import { expect, test } from 'vitest';
import { inputSchema } from '../../lib/operations/operation.ts';
import { loadOperations } from '../../lib/operations/table.ts';

test('no tool lists several types in one, which Gemini behind a gateway refuses', async () => {
  const schemas = Object.fromEntries((await loadOperations()).map((each) => [each.name, inputSchema(each)]));
  expect(JSON.stringify(schemas)).not.toContain('"type":[');
  expect(schemas.task_update.properties.epic).toEqual({ anyOf: [{ type: 'string' }, { type: 'null' }] });
});
