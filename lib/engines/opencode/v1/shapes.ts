import * as z from 'zod';
import { type Failure, type Message, ModelRef, Spend, spokenText } from '../protocol.ts';
import { fromV1Rule } from './rules.ts';

// What opencode v1 sends, each read into the shape that v2 has for it.

export const V1Failure = z
  .object({
    name: z.string(),
    data: z.object({
      message: z.string().optional(),
      statusCode: z.number().optional(),
      isRetryable: z.boolean().optional(),
      responseBody: z.string().optional(),
    }),
  })
  .transform(({ name, data: { message = name, statusCode, isRetryable, responseBody } }): Failure => {
    const isTransport = isRetryable && statusCode === undefined;
    const type = name === 'ProviderAuthError' ? 'provider.auth' : isTransport ? 'provider.transport' : name;
    return { type, message, status: statusCode, response: { body: responseBody } };
  });

export const V1Agents = z.array(
  z
    .object({
      name: z.string(),
      hidden: z.boolean().nullish(),
      model: z.object({ providerID: z.string(), modelID: z.string() }).nullish(),
      variant: z.string().nullish(),
      permission: z.array(
        z.object({ permission: z.string(), pattern: z.string(), action: z.enum(['allow', 'ask', 'deny']) }),
      ),
    })
    .transform(({ name, hidden, model, variant, permission }) => ({
      id: name,
      hidden: hidden ?? false,
      model: model ? { providerID: model.providerID, id: model.modelID, variant: variant ?? undefined } : undefined,
      permissions: permission.map(fromV1Rule),
    })),
);

export const V1Models = z
  .object({ providers: z.array(z.object({ id: z.string(), models: z.record(z.string(), z.unknown()) })) })
  .transform(({ providers }) =>
    providers.flatMap(({ id: providerID, models }) =>
      Object.keys(models).map((id) => ({ providerID, id, enabled: true })),
    ),
  );

export const V1Session = z.object({
  id: z.string(),
  directory: z.string(),
  agent: z.string().optional(),
  model: ModelRef.optional(),
  cost: Spend.shape.cost.default(0),
  tokens: Spend.shape.tokens.default({ input: 0, output: 0, reasoning: 0, cache: { write: 0 } }),
});
export type V1Session = z.output<typeof V1Session>;

export const V1Messages = z.array(
  z
    .object({
      info: z.object({
        role: z.string(),
        mode: z.string().optional(),
        finish: z.string().optional(),
        error: V1Failure.optional(),
      }),
      parts: z.array(
        z.looseObject({
          type: z.string(),
          text: z.string().optional(),
          synthetic: z.boolean().optional(),
          url: z.string().optional(),
        }),
      ),
    })
    .transform(({ info: { role, mode, finish, error }, parts }): Message => {
      const partsOf = (kind: string) => parts.filter(({ type, synthetic }) => type === kind && !synthetic);
      const content = [...partsOf('text'), ...partsOf('tool').map((part) => ({ ...part, name: part.tool }))];
      const files = partsOf('file').map(({ url }) => ({ uri: url }));
      const text = spokenText({ content });
      if (mode === 'compaction' || partsOf('compaction').length) return { type: 'compaction', summary: text };
      const isSynthetic = role === 'user' && parts.length > 0 && parts.every(({ synthetic }) => synthetic);
      return { type: isSynthetic ? 'synthetic' : role, finish, error, content, files, text };
    }),
);
