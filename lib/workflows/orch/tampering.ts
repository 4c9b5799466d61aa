import { diffLines } from 'diff';
import { cleanText } from '../../base/files.ts';
import { excerpt } from '../../evidence/findings/finding.ts';
import type { Finding } from '../../evidence/gather.ts';
import type { Run } from '../../runs/run.ts';
import { tamperedFiles } from '../../runs/tampering.ts';

/** Findings on what a coder did to the files that judge its work: the settings, the task and the plan. */
export function tamperingFindings(run: Run, files: string[]): Finding[] {
  const tampered = tamperedFiles(run.project.root, run.state);
  // A job does not watch its worktree's config, but a change to it would land.
  const landing = run.context.ticket ? files.filter((path) => path.startsWith('.lemnos/') && !tampered[path]) : [];
  for (const path of run.context.ticket ? [] : Object.keys(tampered))
    run.note(
      `${path} changed during a coder's turn, so its earlier text still applies. If the change is yours, edit the file once more, or run /orch with --fresh.`,
    );
  return [
    ...Object.entries(tampered).map(([path, { before, after }]) => finding(path, describeChange(path, before, after))),
    ...landing.map((path) => finding(path, 'changed')),
  ];
}

function finding(path: string, change: string): Finding {
  return { kind: 'tampering', text: `${path} helps to judge this work, and was ${change}.` };
}

function describeChange(path: string, before: string | null, after: string | null): string {
  if (before === null || after === null) return before === null ? 'added' : 'deleted';
  // The config may hold keys, so its text is not quoted.
  if (!path.endsWith('.md')) return 'changed';
  const parts = diffLines(cleanText(before), cleanText(after), { timeout: 1000 }) ?? [];
  const quote = (kind: 'added' | 'removed') =>
    excerpt(parts.flatMap((part) => (part[kind] ? part.value : [])).join(''));
  return `changed from "${quote('removed')}" to "${quote('added')}"`;
}
