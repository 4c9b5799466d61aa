import { packageVersion } from '../../base/package.ts';
import { inputSchema, type Operation } from '../../operations/operation.ts';

const json = (schema: object) => ({ 'application/json': { schema } });

const FAILURE = {
  description:
    '400: bad input, and nothing was changed. 401, 403, 413, 415, 429: refused by a guard. 409: stale. 500: it failed.',
  content: json({
    type: 'object',
    required: ['error'],
    properties: {
      error: {
        type: 'object',
        required: ['code', 'message'],
        properties: { code: { type: 'string' }, message: { type: 'string' }, shellAdvice: { type: 'string' } },
      },
    },
  }),
};

const failure = { $ref: '#/components/responses/Failure' };

const EVENTS = {
  operationId: 'events',
  summary: 'Server-sent events: `ready`, then a `change` with the list of topics whenever the project changes.',
  responses: { 200: { description: 'The stream.', content: { 'text/event-stream': {} } }, default: failure },
};

export function openApiDocument(operations: Operation[]): object {
  const paths = operations.map((operation) => [`/api/${operation.name}`, { post: describe(operation) }]);
  return {
    openapi: '3.1.0',
    info: { title: 'Lemnos', version: packageVersion() },
    security: [{ token: [] }],
    paths: { ...Object.fromEntries(paths), '/api/events': { get: EVENTS } },
    components: { securitySchemes: { token: { type: 'http', scheme: 'bearer' } }, responses: { Failure: FAILURE } },
  };
}

function describe(operation: Operation): object {
  const { name, command, description } = operation;
  return {
    operationId: name,
    summary: description,
    tags: [command.includes(' ') ? command.split(' ')[0] : 'workflow'],
    requestBody: { required: true, content: json(inputSchema(operation)) },
    responses: {
      200: { description: `What \`lemnos ${command} --json\` prints.`, content: json({}) },
      default: failure,
    },
  };
}
