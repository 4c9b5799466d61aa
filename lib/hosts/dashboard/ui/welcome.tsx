import { type Phrase, t } from './core/i18n.ts';
import { href } from './core/route.ts';
import { Button } from './parts/controls.tsx';
import { openStartForm } from './runs/start-form.tsx';

const STEPS: [title: Phrase, text: Phrase, command: string][] = [
  ['Write a task', 'Say what you want. An agent turns it into a numbered task.', '/auto_task'],
  ['Plan it', 'One agent designs, another scores the plan until it passes.', '/auto_plan 0010'],
  ['Build it', 'The code is checked, reviewed and fixed in your working tree.', '/orch 0010'],
];

/** Leads a project that has nothing yet to its first task. */
export function Welcome() {
  return (
    <div class="empty welcome">
      <img src="/icon.svg" alt="" width="44" height="44" />
      <h2>{t('Start with your first task')}</h2>
      <p>{t('Type these commands in opencode, or start here. Everything is saved as Markdown in your repository.')}</p>
      <ol>
        {STEPS.map(([title, text, command], index) => (
          <li key={command} class="panel">
            <span class="step-number">{index + 1}</span>
            <h3>{t(title)}</h3>
            <p>{t(text)}</p>
            <code>{command}</code>
          </li>
        ))}
      </ol>
      <div class="row">
        <Button kind="primary" icon="plus" onClick={() => openStartForm('task')}>
          {t('Write a task')}
        </Button>
        <a class="button" href={href('settings')}>
          {t('Check the set-up')}
        </a>
      </div>
    </div>
  );
}
