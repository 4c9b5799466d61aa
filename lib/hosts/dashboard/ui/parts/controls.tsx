import type { ComponentChildren } from 'preact';
import { useId, useState } from 'preact/hooks';
import { orToast } from '../core/actions.ts';
import { word } from '../core/i18n.ts';
import { Icon, type IconName } from './icon.tsx';

interface ButtonProps {
  /** The button is busy until this has settled, and a failure is shown. */
  onClick(): unknown;
  kind?: 'primary' | 'danger' | 'quiet';
  icon?: IconName;
  /** Names a button that shows only its icon. */
  label?: string;
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Button({ onClick, kind, icon, label, disabled, children }: ButtonProps) {
  const [busy, setBusy] = useState(false);
  const click = async () => {
    if (busy) return;
    setBusy(true);
    await orToast(onClick);
    setBusy(false);
  };
  return (
    <button
      type="button"
      class={`button ${kind ?? ''} ${children ? '' : 'square'}`}
      title={label}
      aria-label={label}
      aria-busy={busy}
      disabled={disabled}
      onClick={click}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

interface SelectProps {
  label?: string;
  id?: string;
  name?: string;
  value?: string | null;
  options: readonly string[];
  /** What to call the choice of nothing, where that is one. */
  none?: string;
  show?(option: string): string;
  onChange?(value: string): void;
}

/** A drop-down list. Without `onChange` it is a form's field, and `value` is only where it starts. */
export function Select({ label, value, options, none, show = word, onChange, ...rest }: SelectProps) {
  const [own, setOwn] = useState(value);
  const chosen = (onChange ? value : own) ?? '';
  const all = chosen && !options.includes(chosen) ? [...options, chosen] : options;
  return (
    <select
      {...rest}
      aria-label={label}
      class={chosen ? 'chosen' : ''}
      value={chosen}
      onChange={({ currentTarget }) => (onChange ?? setOwn)(currentTarget.value)}
    >
      {none !== undefined && <option value="">{none}</option>}
      {all.map((option) => (
        <option key={option} value={option}>
          {show(option)}
        </option>
      ))}
    </select>
  );
}

export function Field({ label, children }: { label: string; children(id: string): ComponentChildren }) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {children(id)}
    </div>
  );
}

interface Tab {
  label: string;
  href: string;
  current: boolean;
  icon?: IconName;
}

export function Tabs({ tabs, kind = 'segments' }: { tabs: Tab[]; kind?: 'segments' | 'underlined' }) {
  return (
    <div class={kind}>
      {tabs.map(({ label, href, current, icon }) => (
        <a key={href} href={href} aria-current={current}>
          {icon && <Icon name={icon} />}
          {label}
        </a>
      ))}
    </div>
  );
}
