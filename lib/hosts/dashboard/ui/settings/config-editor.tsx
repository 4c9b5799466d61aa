import { applyEdits, modify, parse } from 'jsonc-parser';
import { useEffect, useState } from 'preact/hooks';
import { change, explain, toast } from '../core/actions.ts';
import { call, type Output } from '../core/api.ts';
import { type Phrase, t } from '../core/i18n.ts';
import { Button, Field } from '../parts/controls.tsx';
import { Notice, Section } from '../parts/layout.tsx';

const VALIDATE_AFTER_MS = 250;

/** The settings that people change most. Every other key is edited in the text. */
const NUMBERS: [label: Phrase, key: string[]][] = [
  ['Pass mark', ['review', 'threshold']],
  ['Rounds of repair', ['review', 'maxRefinements']],
  ['Tries for one step', ['maxAttempts']],
  ['Dollars for one run', ['budgetUsd']],
  ['Dollars for one start of the fleet', ['fleet', 'budgetUsd']],
  ['Jobs at once', ['fleet', 'concurrency']],
];

/** An editor for the config. Its fields edit the text in place, so that comments and layout stay. */
export function ConfigEditor({ settings }: { settings: Output<'ui_settings'> }) {
  // The draft keeps the revision that the editing began on.
  const [draft, setDraft] = useState<{ text: string; revision: string }>();
  const [problem, setProblem] = useState<string>();
  const { text, revision } = draft ?? settings;
  const edit = (edited: string) => setDraft(edited === settings.text ? undefined : { text: edited, revision });

  useEffect(() => {
    if (!draft) return setProblem(undefined);
    let wanted = true;
    const validate = async () => {
      const refusal = await call('ui_save_settings', { ...draft, dry_run: true }).then(() => undefined, explain);
      if (wanted) setProblem(refusal);
    };
    const timer = setTimeout(validate, VALIDATE_AFTER_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [draft]);

  const save = async () => {
    await change('ui_save_settings', { text, revision });
    setDraft(undefined);
    toast(t('Saved.'));
  };
  const setNumber = (key: string[], typed: string) => {
    const [before, formattingOptions] = [text || '{}\n', { insertSpaces: true, tabSize: 2 }];
    edit(applyEdits(before, modify(before, key, typed ? Number(typed) : undefined, { formattingOptions })));
  };
  const written = parse(text);
  const shownProblem = draft ? problem : settings.problem;
  const aside = (
    <>
      <span class="id">{settings.path}</span>
      <Button disabled={!draft} onClick={() => setDraft(undefined)}>
        {t('Discard')}
      </Button>
      <Button kind="primary" disabled={!draft || problem !== undefined} onClick={save}>
        {t('Save')}
      </Button>
    </>
  );
  return (
    <Section title={t('Project config')} aside={aside}>
      <div class="panel config">
        <div class="stack">
          {NUMBERS.map(([label, key]) => (
            <Field key={label} label={t(label)}>
              {(id) => (
                <NumberInput
                  id={id}
                  value={valueAt(written, key)}
                  placeholder={valueAt(settings.config, key)}
                  onChange={(typed) => setNumber(key, typed)}
                />
              )}
            </Field>
          ))}
        </div>
        <textarea
          aria-label={settings.path}
          aria-invalid={Boolean(shownProblem)}
          spellcheck={false}
          placeholder="{}"
          value={text}
          onInput={({ currentTarget }) => edit(currentTarget.value)}
        />
      </div>
      {shownProblem && <Notice tone="bad">{shownProblem}</Notice>}
      {revision !== settings.revision && (
        <Notice tone="warn">{t('The file has changed since you began. Discard your edit to see it.')}</Notice>
      )}
    </Section>
  );
}

interface NumberInputProps {
  id: string;
  value: string;
  placeholder: string;
  onChange(typed: string): void;
}

/** Shows what is typed while it has the focus, since "1.0" on the way to "1.05" would be written back as "1". */
function NumberInput({ value, onChange, ...rest }: NumberInputProps) {
  const [typed, setTyped] = useState<string>();
  return (
    <input
      {...rest}
      type="number"
      step="any"
      value={typed ?? value}
      onInput={({ currentTarget }) => {
        setTyped(currentTarget.value);
        onChange(currentTarget.value);
      }}
      onBlur={() => setTyped(undefined)}
    />
  );
}

function valueAt(settings: unknown, key: string[]): string {
  const value = key.reduce((inside, name) => (inside as Record<string, unknown> | undefined)?.[name], settings);
  return typeof value === 'number' ? String(value) : '';
}
