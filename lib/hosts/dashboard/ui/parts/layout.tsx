import type { ComponentChildren } from 'preact';
import { count } from '../core/format.ts';
import { t } from '../core/i18n.ts';
import type { Query } from '../core/live.ts';
import { href } from '../core/route.ts';
import { Icon, type IconName } from './icon.tsx';
import type { Tone } from './indicators.tsx';

interface Children {
  children?: ComponentChildren;
}

export function PageHeader({ title, children }: { title: string } & Children) {
  return (
    <header class="page-header">
      <h1>{title}</h1>
      {children}
    </header>
  );
}

/** A view's scrolling body, as one centred column. */
export function Sheet({ narrow, children }: { narrow?: boolean } & Children) {
  return (
    <div class="detail">
      <div class={`sheet ${narrow ? 'narrow' : ''}`}>{children}</div>
    </div>
  );
}

export function Spacer() {
  return <span class="spacer" />;
}

interface SectionProps extends Children {
  title: string;
  total?: number;
  aside?: ComponentChildren;
}

export function Section({ title, total, aside, children }: SectionProps) {
  return (
    <section class="section" aria-label={title}>
      <header>
        <h3>{title}</h3>
        {total ? <span class="count">{count(total)}</span> : null}
        <Spacer />
        {aside}
      </header>
      {children}
    </section>
  );
}

export function Empty({ icon, title, text, children }: { icon: IconName; title: string; text: string } & Children) {
  return (
    <div class="empty">
      <span class="empty-icon">
        <Icon name={icon} />
      </span>
      <h2>{title}</h2>
      <p>{text}</p>
      <div class="row">{children}</div>
    </div>
  );
}

/** One of Lemnos's own messages, which set commands in backticks. Paths in them would not survive as Markdown. */
export function Message({ text }: { text: string }) {
  return (
    <p class="message">
      {text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}
    </p>
  );
}

export function Notice({ tone, children }: { tone: Tone } & Children) {
  return (
    <div class={`notice ${tone}`} role={tone === 'bad' ? 'alert' : undefined}>
      <Icon name={tone === 'good' ? 'check' : 'alert'} />
      <div>{typeof children === 'string' ? <Message text={children} /> : children}</div>
    </div>
  );
}

export function Warnings({ warnings }: { warnings: string[] }) {
  if (warnings.length === 0) return null;
  return (
    <Notice tone="warn">
      {warnings.slice(0, 3).map((warning) => (
        <Message key={warning} text={warning} />
      ))}
      {warnings.length > 3 && <p>{t('{n} more', { n: warnings.length - 3 })}</p>}
    </Notice>
  );
}

/** Stands in for a view that has no data: why, or that it is on its way. */
export function Pending({ query: { error } }: { query: Query<unknown> }) {
  if (!error) return <div class="loading" role="status" aria-label={t('Loading')} />;
  return (
    <div class="padded">
      <Notice tone="bad">
        <Message text={error.message} />
        {error.code === 'bad-config' && <a href={href('settings')}>{t('Open the settings')}</a>}
      </Notice>
    </div>
  );
}

export function Stat({ label, children }: { label: string } & Children) {
  return (
    <div class="stat">
      <span>{label}</span>
      <div>{children}</div>
    </div>
  );
}

export function Table({ columns, children }: { columns: string[] } & Children) {
  return (
    <div class="panel scrolls">
      <table>
        <thead>
          <tr>
            {columns.map((column, index) => (
              <th key={index}>{column}</th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}
