import { useMemo } from 'preact/hooks';
import { t } from '../core/i18n.ts';
import { Disclosure } from './disclosure.tsx';
import { Spacer } from './layout.tsx';

/** A file's diff starts folded when it has more lines than this. */
const LINES_SHOWN = 400;

interface Line {
  kind: 'added' | 'removed' | 'same' | 'note';
  before?: number;
  after?: number;
  text: string;
}

export function Diff({ patch }: { patch: string }) {
  const files = useMemo(() => parsePatch(patch), [patch]);
  if (files.length === 0) return <p class="panel blank">{t('No changes.')}</p>;
  return (
    <div class="stack">
      {files.map((file) => (
        <FileDiff key={file.name} {...file} />
      ))}
    </div>
  );
}

function FileDiff({ name, lines }: { name: string; lines: Line[] }) {
  const total = (kind: Line['kind']) => lines.filter((line) => line.kind === kind).length;
  const summary = (
    <>
      <span class="mono">{name}</span>
      <Spacer />
      <DiffStat insertions={total('added')} deletions={total('removed')} />
    </>
  );
  return (
    <Disclosure class="panel diff" summary={summary} startsOpen={lines.length <= LINES_SHOWN}>
      <Lines lines={lines} />
    </Disclosure>
  );
}

function Lines({ lines }: { lines: Line[] }) {
  return lines.map(({ kind, before, after, text }, index) => (
    <div key={index} class={`line ${kind}`}>
      <span>{before}</span>
      <span>{after}</span>
      <code>{text}</code>
    </div>
  ));
}

export function DiffStat({ insertions, deletions }: { insertions: number; deletions: number }) {
  return (
    <span class="mono nowrap">
      <span class="tinted good">+{insertions}</span> <span class="tinted bad">−{deletions}</span>
    </span>
  );
}

/** Parses leniently, since a patch for review names some files without showing them, which a strict parser refuses. */
function parsePatch(patch: string): { name: string; lines: Line[] }[] {
  const start = patch.startsWith('diff --git ') ? /^(?=diff --git )/m : /^(?=--- .*\n\+\+\+ .*\n@@ )/m;
  return patch.split(start).flatMap((text) => {
    const [head = '', ...hunks] = text.replace(/\n$/, '').split(/\n(?=@@ )/);
    const name = (/^diff --git .* "?b\/(.*?)"?$/m.exec(head) ?? /^\+\+\+ ([^\t\n]*)/m.exec(head))?.[1];
    const notes = head.split('\n').filter((line) => /^(?:\[|Binary |rename from |deleted file|new mode)/.test(line));
    const lines = [...notes.map((note): Line => ({ kind: 'note', text: note })), ...hunks.flatMap(hunkLines)];
    return name ? { name, lines } : [];
  });
}

function hunkLines(hunk: string): Line[] {
  let [, before = 0, after = 0] = /^@@ -(\d+)\S* \+(\d+)/.exec(hunk)?.map(Number) ?? [];
  return hunk.split('\n').map((text): Line => {
    if (text.startsWith('+')) return { kind: 'added', after: after++, text };
    if (text.startsWith('-')) return { kind: 'removed', before: before++, text };
    return text.startsWith(' ') ? { kind: 'same', before: before++, after: after++, text } : { kind: 'note', text };
  });
}
