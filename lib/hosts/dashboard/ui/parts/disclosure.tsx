import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { Icon } from './icon.tsx';

interface DisclosureProps {
  class: string;
  summary: ComponentChildren;
  startsOpen?: boolean;
  children: ComponentChildren;
}

/** A row that unfolds. Its children are rendered only while it is open, so a folded row fetches nothing. */
export function Disclosure({ class: className, summary, startsOpen = false, children }: DisclosureProps) {
  const [open, setOpen] = useState(startsOpen);
  return (
    <details class={className} open={open} onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <Icon name="chevron" />
        {summary}
      </summary>
      {open && children}
    </details>
  );
}
