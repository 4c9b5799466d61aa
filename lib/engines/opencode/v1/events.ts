import * as z from 'zod';
import type { Failure, SessionEvent } from '../protocol.ts';
import { V1Failure, type V1Session } from './shapes.ts';

const Envelope = z.object({
  payload: z.object({ type: z.string(), properties: z.looseObject({ sessionID: z.string() }) }),
});

const Part = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string(), time: z.object({ end: z.number() }) }),
  z.object({ type: z.literal('compaction') }),
  z.object({ type: z.literal('step-finish'), reason: z.string() }),
  z.object({
    type: z.literal('tool'),
    callID: z.string(),
    tool: z.string(),
    state: z.object({
      status: z.string(),
      input: z.unknown(),
      output: z.string().optional(),
      error: z.string().optional(),
    }),
  }),
]);

const Busy = z.object({ type: z.literal('busy') });
const Retry = z.object({ type: z.literal('retry'), message: z.string(), next: z.number().optional() });

type Translated = [type: string, data?: object];

/** Returns what turns each event of v1 into those that v2 would have sent. `readSession` is shown every session. */
export function eventTranslator(readSession: (info: unknown) => V1Session): (event: unknown) => SessionEvent[] {
  // v1 reports a failure first, and only then that the session has gone idle.
  const failures = new Map<string, Failure | undefined>();

  function translate(type: string, data: SessionEvent['data']): Translated[] {
    switch (type) {
      case 'session.created':
        readSession(data.info);
        return [[type, { parentID: (data.info as { parentID?: string }).parentID }]];
      case 'session.updated':
        return [['session.usage.updated', readSession(data.info)]];
      case 'message.part.delta':
        return [['session.text.delta']];
      case 'message.part.updated':
        return translatePart(Part.safeParse(data.part).data);
      case 'session.status': {
        if (Busy.safeParse(data.status).success) return [['session.step.started']];
        const retry = Retry.safeParse(data.status).data;
        return retry
          ? [['session.retry.scheduled', { error: { type: 'retry', message: retry.message }, at: retry.next }]]
          : [];
      }
      case 'session.compacted':
        return [['session.compaction.ended']];
      case 'permission.asked':
        return [[type, { id: data.id, action: data.permission, resources: data.patterns }]];
      case 'permission.replied':
        return [[type, data]];
      case 'session.error': {
        const error = V1Failure.safeParse(data.error).data;
        // It recovers from this one by compacting the session.
        if (error?.type !== 'ContextOverflowError') failures.set(data.sessionID, error);
        // A prompt that it cannot even start is never followed by an idle event.
        return error?.type === 'UnknownError' ? [['session.execution.failed', { error }]] : [];
      }
      case 'session.idle': {
        const error = failures.get(data.sessionID);
        if (error?.type === 'MessageAbortedError') return [['session.execution.interrupted']];
        return [error ? ['session.execution.failed', { error }] : ['session.execution.succeeded']];
      }
      default:
        return [];
    }
  }

  return (event) => {
    const payload = Envelope.safeParse(event).data?.payload;
    if (!payload) return [];
    const { sessionID } = payload.properties;
    return translate(payload.type, payload.properties).map(([type, data]) => ({ type, data: { ...data, sessionID } }));
  };
}

function translatePart(part: z.output<typeof Part> | undefined): Translated[] {
  if (!part) return [];
  if (part.type === 'text') return [['session.text.ended', { text: part.text }]];
  if (part.type === 'step-finish') return [['session.step.ended', { finish: part.reason }]];
  if (part.type === 'compaction') return [['session.compaction.started']];
  const { callID: id, tool: name, state } = part;
  const begun: Translated = ['session.tool.input.started', { id, name }];
  if (state.status === 'pending') return [begun];
  if (state.status === 'running') return [begun, ['session.tool.called', { id, input: state.input }]];
  return [['session.tool.success', { id, content: [{ type: 'text', text: state.output ?? state.error }] }]];
}
