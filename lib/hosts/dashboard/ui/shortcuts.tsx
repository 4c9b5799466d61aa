import { type Phrase, t } from './core/i18n.ts';
import { Button } from './parts/controls.tsx';
import { Dialog, modal } from './parts/dialog.tsx';
import { Spacer } from './parts/layout.tsx';

const SHORTCUTS: [keys: string, does: Phrase][] = [
  ['1 … 7', 'Go to a view'],
  ['N', 'Start a run'],
  ['C', 'New ticket'],
  ['/', 'Search tickets'],
  ['V', 'Switch between the kanban and the V'],
  ['← ↑ ↓ →', 'Go from ticket to ticket'],
  ['Shift ← →', 'Move the ticket'],
  ['Enter', 'Open the ticket'],
  ['Ctrl Enter', 'Send a form'],
  ['Esc', 'Close'],
];

export function Shortcuts() {
  return (
    <Dialog label={t('Keyboard shortcuts')}>
      <div>
        <header class="row">
          <h2>{t('Keyboard shortcuts')}</h2>
          <Spacer />
          <Button kind="quiet" icon="close" label={t('Close')} onClick={() => modal.set(null)} />
        </header>
        {SHORTCUTS.map(([keys, does]) => (
          <div key={keys} class="row">
            {t(does)}
            <Spacer />
            {keys.split(' ').map((key) => (
              <kbd key={key}>{key}</kbd>
            ))}
          </div>
        ))}
      </div>
    </Dialog>
  );
}
