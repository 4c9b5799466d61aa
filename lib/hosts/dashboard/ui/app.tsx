import { useErrorBoundary, useLayoutEffect, useRef } from 'preact/hooks';
import { BoardView } from './board/board-view.tsx';
import { TicketDrawer } from './board/ticket-drawer.tsx';
import { explain, toasts } from './core/actions.ts';
import { connection } from './core/api.ts';
import { type Phrase, t } from './core/i18n.ts';
import { useKeys } from './core/keys.ts';
import { useQuery } from './core/live.ts';
import { language, theme } from './core/preferences.ts';
import { go, href, useRoute } from './core/route.ts';
import { useStore } from './core/store.ts';
import { DocumentsView } from './documents/documents-view.tsx';
import { FleetView } from './fleet/fleet-view.tsx';
import { Permissions } from './fleet/permissions.tsx';
import { InboxView, useInbox } from './inbox/inbox-view.tsx';
import { Button } from './parts/controls.tsx';
import { modal } from './parts/dialog.tsx';
import { Icon } from './parts/icon.tsx';
import { Notice, Spacer } from './parts/layout.tsx';
import { ReferenceView } from './reference/reference-view.tsx';
import { RunsView } from './runs/runs-view.tsx';
import { openStartForm } from './runs/start-form.tsx';
import { SettingsView } from './settings/settings-view.tsx';
import { Shortcuts } from './shortcuts.tsx';

const BOARD = { name: 'board', title: 'Board', icon: 'board', View: BoardView } as const;
const VIEWS = [
  { name: 'inbox', title: 'Inbox', icon: 'inbox', View: InboxView },
  BOARD,
  { name: 'documents', title: 'Documents', icon: 'document', View: DocumentsView },
  { name: 'runs', title: 'Runs', icon: 'runs', View: RunsView },
  { name: 'fleet', title: 'Fleet', icon: 'fleet', View: FleetView },
  { name: 'settings', title: 'Settings', icon: 'settings', View: SettingsView },
  { name: 'api', title: 'API reference', icon: 'terminal', View: ReferenceView },
] as const;

const CONNECTION: Record<typeof connection.value, Phrase> = {
  connecting: 'Connecting',
  live: 'Live',
  offline: 'Reconnecting',
  'signed-out': 'Signed out',
};

export function App() {
  useStore(language);
  const { view, params, project } = useRoute();
  const state = useStore(connection);
  const dialog = useStore(modal);
  const { data: summary } = useQuery('ui_summary', {}, ['runs', 'documents']);
  const { name, title, View } = VIEWS.find(({ name }) => name === view) ?? BOARD;
  const permissions = summary?.permissions ?? [];
  const waiting = permissions.length + (useInbox().data?.total ?? 0);
  const counts: Record<string, number | undefined> = { inbox: waiting, runs: summary?.running, fleet: summary?.jobs };
  const showShortcuts = () => modal.set(<Shortcuts />);

  useKeys({
    ...Object.fromEntries(VIEWS.map(({ name }, index) => [`Digit${index + 1}`, () => go(href(name))])),
    KeyN: () => openStartForm(),
    '?': showShortcuts,
  });
  useLayoutEffect(() => {
    document.title = `${waiting ? `(${waiting}) ` : ''}${t(title)} · ${summary?.name ?? 'Lemnos'}`;
  });

  return (
    <>
      <nav class="sidebar">
        <div class="brand">
          <img src="/icon.svg" alt="" width="24" height="24" />
          <div>
            <strong>Lemnos</strong>
            <span>{summary?.name}</span>
          </div>
        </div>
        {VIEWS.map((each) => (
          <a key={each.name} href={href(each.name)} aria-current={each.name === name} title={t(each.title)}>
            <Icon name={each.icon} />
            <span>{t(each.title)}</span>
            {counts[each.name] ? (
              <span class={`badge ${each.name === 'inbox' ? 'warn' : 'busy'}`}>{counts[each.name]}</span>
            ) : null}
          </a>
        ))}
        <Spacer />
        <footer>
          <span class="connection" role="status">
            <span class={`dot ${state === 'live' ? 'good' : 'warn'}`} />
            {t(CONNECTION[state])}
          </span>
          <Button kind="quiet" icon="theme" label={t('Switch the theme')} onClick={switchTheme} />
          <Button kind="quiet" icon="keyboard" label={t('Keyboard shortcuts')} onClick={showShortcuts} />
        </footer>
      </nav>
      <main>
        {state === 'offline' && (
          <Notice tone="warn">{t('The dashboard does not answer. This page catches up as soon as it is back.')}</Notice>
        )}
        {state === 'signed-out' && (
          <Notice tone="warn">
            <p>{t('Your session has ended.')}</p>
            <Button onClick={() => location.reload()}>{t('Sign in')}</Button>
          </Notice>
        )}
        <Permissions requests={permissions} />
        <ErrorBoundary key={name} View={View} />
      </main>
      {params.ticket && <TicketDrawer key={params.ticket} id={params.ticket} project={project} />}
      {dialog}
      <Toasts />
    </>
  );
}

/** A view that fails to draw leaves the others usable. */
function ErrorBoundary({ View }: { View: (typeof VIEWS)[number]['View'] }) {
  const [error] = useErrorBoundary(reportError);
  return error ? <Notice tone="bad">{explain(error)}</Notice> : <View />;
}

function Toasts() {
  const shown = useStore(toasts);
  const ref = useRef<HTMLDivElement>(null);
  // The popover is shown anew, to come above a dialog that opened since.
  useLayoutEffect(() => {
    ref.current?.togglePopover(false);
    ref.current?.togglePopover(shown.length > 0);
  }, [shown]);
  return (
    <div ref={ref} class="toasts" popover="manual" aria-live="polite">
      {shown.map(({ text, tone }, index) => (
        <Notice key={index} tone={tone}>
          {text}
        </Notice>
      ))}
    </div>
  );
}

function switchTheme(): void {
  const isDark = theme.value === 'system' ? matchMedia('(prefers-color-scheme: dark)').matches : theme.value === 'dark';
  theme.set(isDark ? 'light' : 'dark');
}
