import { parse } from 'jsonc-parser';
import { useEffect, useState } from 'preact/hooks';
import { hasCode } from '../../../../base/errors.ts';
import { withJsoncValue } from '../../../../base/jsonc-edit.ts';
import { change, explain, toast } from '../core/actions.ts';
import { call, type Output } from '../core/api.ts';
import { useDraft } from '../core/drafts.ts';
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
  const stored = useDraft<{ text: string; revision: string }>('settings');
  const draft = stored.value;
  const [problem, setProblem] = useState<string>();
  const { text, revision } = draft ?? settings;
  const edit = (edited: string) => stored.set(edited === settings.text ? undefined : { text: edited, revision });

  useEffect(() => {
    if (!draft) return setProblem(undefined);
    let wanted = true;
    const validate = async () => {
      const refusal = await call('ui_save_settings', { ...draft, dry_run: true }).then(
        () => undefined,
        // Only the server's verdict on the text may keep it from being saved.
        (error) => (hasCode(error, 'bad-config') ? explain(error) : undefined),
      );
      if (wanted) setProblem(refusal);
    };
    const timer = setTimeout(validate, VALIDATE_AFTER_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [draft]);

  const save = async (over = revision) => {
    await change('ui_save_settings', { text, revision: over });
    stored.set(undefined);
    toast(t('Saved.'));
  };
  const written = parse(text);
  const shownProblem = draft ? problem : settings.problem;
  const aside = (
    <>
      <span class="id">{settings.path}</span>
      <Button disabled={!draft} onClick={() => stored.set(undefined)}>
        {t('Discard')}
      </Button>
      <Button kind="primary" disabled={!draft || problem !== undefined} onClick={() => save()}>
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
                  text={text}
                  onChange={(before, typed) => edit(withJsoncValue(before, key, typed ? Number(typed) : undefined))}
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
        <Notice tone="warn">
          <p>{t('The file has changed since you began. Discard your edit to see it.')}</p>
          <Button disabled={problem !== undefined} onClick={() => save(settings.revision)}>
            {t('Replace it with mine')}
          </Button>
        </Notice>
      )}
    </Section>
  );
}

interface NumberInputProps {
  id: string;
  value: string;
  placeholder: string;
  /** The config's text. */
  text: string;
  /** Gets the text as it was when the typing began, so that a key keeps its place while its field is empty. */
  onChange(before: string, typed: string): void;
}

/** Shows what is typed while it has the focus, since "1.0" on the way to "1.05" would be written back as "1". */
function NumberInput({ value, text, onChange, ...rest }: NumberInputProps) {
  const [typing, setTyping] = useState<{ before: string; typed: string }>();
  return (
    <input
      {...rest}
      type="number"
      step="any"
      value={typing?.typed ?? value}
      onInput={({ currentTarget }) => {
        const before = typing?.before ?? text;
        setTyping({ before, typed: currentTarget.value });
        onChange(before, currentTarget.value);
      }}
      onBlur={() => setTyping(undefined)}
    />
  );
}

function valueAt(settings: unknown, key: string[]): string {
  const value = key.reduce((inside, name) => (inside as Record<string, unknown> | undefined)?.[name], settings);
  return typeof value === 'number' ? String(value) : '';
}
