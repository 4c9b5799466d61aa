import { mkdirSync, writeFileSync } from 'node:fs';
import { JOURNAL_VERSION } from '../../lib/runs/events.ts';
import { runFiles } from '../../lib/runs/journal.ts';

const DAY_MS = 86_400_000;
let written = 0;

/** Writes the folder of a run of one turn that ended `days` ago, and returns its id. Without an outcome it was killed. */
export function oldRun(root: string, { workflow = 'orch', subject = 'a request', days = 100, input = {}, ...ending }) {
  const { outcome, reply = 'Done.', events = [] } = ending as { outcome?: string; reply?: string; events?: object[] };
  const at = new Date(Date.now() - days * DAY_MS + ++written).toISOString();
  const id = `${at.slice(0, 19).replace(/[-:]/g, '').replace('T', '-')}-${workflow}-${String(written).padStart(6, '0')}`;
  const result = { runId: id, workflow, outcome, message: '', score: 93, files: [], rounds: [], notes: [] };
  const lines = [
    { type: 'started', version: JOURNAL_VERSION, workflow, subject, input, roles: {} },
    { type: 'turn-started', turn: 1, key: 'implement', step: 'implement', label: 'implement', attempt: 1, agent: 'a' },
    { type: 'turn-ended', turn: 1, reply },
    ...events,
    ...(outcome ? [{ type: 'finished', result }] : []),
  ];
  const files = runFiles(root, id);
  mkdirSync(files.folder, { recursive: true });
  writeFileSync(files.journal, lines.map((line) => `${JSON.stringify({ ...line, at })}\n`).join(''));
  writeFileSync(files.prompt(1), 'The prompt.');
  return id;
}
