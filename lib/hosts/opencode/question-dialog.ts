// Asks a run's questions in opencode's own dialog, which its API calls a form. Only the TUI's client can open one.
import * as z from 'zod';
import { printable } from '../../base/text.ts';
import type { AskPerson, Question } from '../../runs/questions.ts';
import type { Channel, Form, PluginMethods } from './channel.ts';

/** How long the TUI has to open the dialog. After that it has gone, or has no such dialog. */
const OPEN_WAIT_MS = 15_000;

const FormEvent = z.object({
  type: z.string(),
  data: z.object({
    id: z.string().optional(),
    form: z.object({ id: z.string() }).optional(),
    answer: z.record(z.string(), z.unknown()).optional(),
  }),
});

export function questionDialog(plugin: Channel<PluginMethods>, listeners: Set<(event: object) => void>): AskPerson {
  return async (questions, signal) => {
    if (!(await plugin.request('watched', {})) || signal.aborted) return undefined;
    const form = formOf(questions);
    let settle: (answers?: string[]) => void = () => {};
    const settled = new Promise<string[] | undefined>((resolve) => {
      settle = resolve;
    });
    const withdraw = () => {
      plugin.notify('dialog', { id: form.id });
      settle();
    };
    const opening = setTimeout(withdraw, OPEN_WAIT_MS);
    const onEvent = (event: object) => {
      const { type, data } = FormEvent.safeParse(event).data ?? {};
      if ((data?.form ?? data)?.id !== form.id) return;
      if (type === 'form.created') clearTimeout(opening);
      if (type === 'form.cancelled') settle();
      if (type === 'form.replied') settle(form.fields.map(({ key }) => String(data?.answer?.[key] ?? '')));
    };

    listeners.add(onEvent);
    signal.addEventListener('abort', withdraw);
    plugin.notify('dialog', form);
    return settled.finally(() => {
      clearTimeout(opening);
      listeners.delete(onEvent);
      signal.removeEventListener('abort', withdraw);
    });
  };
}

function formOf(questions: Question[]): Form {
  return {
    id: `frm_${crypto.randomUUID().replaceAll('-', '')}`,
    title: 'Lemnos asks',
    metadata: { kind: 'question' },
    fields: questions.map(({ text, options = [] }, index) => ({
      key: `q${index}`,
      type: 'string',
      title: `Question ${index + 1}`,
      description: printable(text),
      ...(options.length > 0 && {
        options: [...new Set(options)].map((value) => ({ value, label: printable(value) })),
        custom: true,
      }),
    })),
  };
}
