// The plugin's half in opencode's TUI: a live line above the prompt, Esc to stop, notices, and a run's questions.
import type { Notice } from '../../runs/notices.ts';
import type { Form } from './channel.ts';
import { TUI_RPC } from './plugin-context.ts';

interface ProgressEvent {
  sessionID: string;
  /** The id of the command that reports. */
  id: string;
  name: string;
  /** The live lines, of which there are none once the command has ended. */
  lines: string[];
}

type Commands = Record<string, ProgressEvent>;
type Rpc = (input: { sessionID: string }, options: { location: unknown }) => Promise<unknown>;

interface TuiContext {
  client: {
    session: { form: Record<'create' | 'cancel', (input: object) => Promise<unknown>> };
    rpc(definition: object): {
      stop: Rpc;
      watch: Rpc;
      events: { on<Data>(name: string, listener: (event: { data: Data }) => void): () => void };
    };
  };
  data: { session: { get(id: string): { location: unknown } | undefined } };
  storage: {
    memory(key: string, options: { initial: Commands }): [Commands, (change: (draft: Commands) => void) => void];
  };
  attention: { notify(request: { title: string; message: string; sound: { name: string } }): Promise<unknown> };
  keymap: { layer(factory: () => object): void };
  ui: { slot(claim: { append: string; render(props: { sessionID: string }): unknown }): void };
}

/** `renderText` is the one piece of JSX, which only opencode can compile. */
export function createTui(renderText: (text: () => string) => unknown) {
  return {
    id: 'lemnos.tui',
    setup(context: TuiContext) {
      const rpc = context.client.rpc(TUI_RPC);
      const [commands, update] = context.storage.memory('commands', { initial: {} });
      const call = (method: Rpc, sessionID: string) =>
        void method({ sessionID }, { location: context.data.session.get(sessionID)?.location }).catch(() => {});
      const commandsIn = (sessionID: string) =>
        Object.values(commands).filter((command) => command.sessionID === sessionID);

      context.ui.slot({
        append: 'session.composer.top',
        render(props) {
          context.keymap.layer(() => ({
            priority: 10,
            enabled: () => commandsIn(props.sessionID).length > 0,
            commands: [
              {
                id: 'lemnos.stop',
                title: 'Stop the Lemnos run',
                bind: 'escape',
                run: () => call(rpc.stop, props.sessionID),
              },
            ],
          }));
          return renderText(() => commandsIn(props.sessionID).map(describe).join('\n'));
        },
      });

      const endNotices = rpc.events.on<Notice>('notice', ({ data }) => {
        void context.attention.notify({ title: 'Lemnos', message: data.message, sound: { name: soundOf(data) } });
      });
      const endProgress = rpc.events.on<ProgressEvent>('progress', ({ data }) => {
        if (data.lines.length) call(rpc.watch, data.sessionID);
        update((draft) => {
          if (data.lines.length) draft[data.id] = data;
          else delete draft[data.id];
        });
      });
      const endDialogs = rpc.events.on<Partial<Form> & { sessionID: string }>('dialog', ({ data }) => {
        const { form } = context.client.session;
        const request = data.fields ? form.create(data) : form.cancel({ sessionID: data.sessionID, formID: data.id });
        // With several TUIs on one server, all but the first are refused.
        request.catch(() => {});
      });
      return () => {
        endDialogs();
        endNotices();
        endProgress();
      };
    },
  };
}

/** The name of one of opencode's own sounds. */
function soundOf({ event, outcome }: Notice): string {
  if (event === 'question' || event === 'permission') return event;
  return outcome === 'passed' ? 'done' : 'error';
}

function describe({ name, lines }: ProgressEvent): string {
  return `/${name} · ${lines.join('\n')}`;
}
