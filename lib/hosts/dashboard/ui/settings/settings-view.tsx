import { type Phrase, t } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { language, theme } from '../core/preferences.ts';
import { useStore } from '../core/store.ts';
import { Field, Select } from '../parts/controls.tsx';
import { PageHeader, Pending, Section, Sheet } from '../parts/layout.tsx';
import { ConfigEditor } from './config-editor.tsx';
import { SetUp } from './set-up.tsx';

const THEMES: Record<string, Phrase> = { system: 'As the system', light: 'Light', dark: 'Dark' };
const LANGUAGES: Record<string, string> = { en: 'English', ru: 'Русский' };

export function SettingsView() {
  const query = useQuery('ui_settings', {}, ['config']);
  const chosenTheme = useStore(theme);
  const settings = query.data;
  const config = settings?.config;
  return (
    <>
      <PageHeader title={t('Settings')} />
      <Sheet>
        {settings ? <ConfigEditor settings={settings} /> : <Pending query={query} />}
        {config && <SetUp key={JSON.stringify([config.engine, config.tiers, config.agents, config.verify])} />}
        <Section title={t('This browser')}>
          <div class="panel padded fields">
            <Field label={t('Theme')}>
              {(id) => (
                <Select
                  id={id}
                  value={chosenTheme}
                  options={Object.keys(THEMES)}
                  show={(name) => t(THEMES[name] as Phrase)}
                  onChange={(name) => theme.set(name as typeof theme.value)}
                />
              )}
            </Field>
            <Field label={t('Language')}>
              {(id) => (
                <Select
                  id={id}
                  value={language.value}
                  options={Object.keys(LANGUAGES)}
                  show={(name) => LANGUAGES[name] ?? name}
                  onChange={(name) => language.set(name as typeof language.value)}
                />
              )}
            </Field>
          </div>
        </Section>
      </Sheet>
    </>
  );
}
