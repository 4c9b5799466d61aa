import type { Advice } from '../../base/errors.ts';
import type { Activity } from '../../engines/engine.ts';
import { formatQuestion, logLine } from '../../runs/describe.ts';
import type { RunEvent, RunResult } from '../../runs/events.ts';
import type { Journal } from '../../runs/journal.ts';
import { alertOfJob } from '../../runs/notices.ts';
import { toSpendFields } from '../../runs/spend.ts';
import type { JobSpec } from '../executors/executor.ts';
import { MOVE } from './keys.ts';
import { type JobRecord, type JobState, writeJobRecord } from './records.ts';
import { stageAfter } from './ticket-sync.ts';

const WRITE_EVERY_MS = 300;
const TOOLS_KEPT = 10;

/** Shows one job to the world: in its record, which every process reads, and in the fleet's own journal. */
export class JobView {
  readonly record: JobRecord;
  readonly #home: string;
  readonly #fleet: Journal;
  #pending: NodeJS.Timeout | undefined;

  constructor(home: string, record: JobRecord, fleet: Journal) {
    this.#home = home;
    this.record = record;
    this.#fleet = fleet;
    this.set({});
  }

  follow(job: Journal, spec: JobSpec): void {
    const { state } = job;
    const refresh = () =>
      this.#setSoon({
        stage: stageAfter(spec, state),
        phase: state.phase,
        ...toSpendFields(state.usage),
      });
    refresh();
    job.onEvent((event) => {
      const turn = (event.type === 'usage' || event.type === 'turn-ended') && state.turns[event.turn - 1];
      if (turn && (event.type === 'usage' || turn.unreported)) {
        const { costUsd, tokens, unreported } = turn;
        this.#fleet.append({ type: 'charge', key: `${state.id}#${turn.turn}`, costUsd, tokens, unreported });
      }
      if (event.type === 'turn-ended') this.record.activity = undefined;
      const alert = event.type === 'finished' && alertOfJob(event.result, this.record.ticket_id);
      if (alert) this.#fleet.append({ type: 'alert', alert });
      const line = moveLine(event) ?? logLine(event);
      if (line) this.log(line);
      refresh();
    });
  }

  onActivity({ text, waiting, sessionId }: Activity): void {
    const { tools = [] } = this.record;
    const isNewCall = waiting && text !== tools.at(-1);
    this.#setSoon({
      activity: text,
      tools: isNewCall ? [...tools, text].slice(-TOOLS_KEPT) : tools,
      session_id: sessionId,
    });
  }

  onWorker(worker: string | undefined): void {
    this.set({ worker, activity: worker ? undefined : 'waiting for a worker' });
    this.log(worker ? `is with ${worker}` : 'waits for a worker');
  }

  onPermissionRequest(title: string): void {
    this.log(`asks permission: ${title}.`, { shellAdvice: 'See `lemnos fleet permissions`.' });
    this.#fleet.append({ type: 'alert', alert: { event: 'permission', ticket: this.record.ticket_id } });
  }

  /** Shows how the job ended. */
  end({ outcome, message, score, verified = false, questions }: RunResult, detail: string | undefined): void {
    const show = (state: JobState, line: string, advice?: Advice) => {
      this.set({ state, phase: '', activity: undefined, score, verified, detail, questions });
      this.log(line, advice);
    };
    if (questions) {
      const asked = questions.map(formatQuestion).join('\n');
      show('WAITING', `asks: ${asked}`, {
        shellAdvice: `Answer with \`lemnos answer <text> --run ${this.record.ticket_id}\`.`,
      });
    } else if (outcome === 'passed') show('MERGED', 'landed');
    else if (outcome === 'stopped') show('STOPPED', 'stopped');
    else show('FAILED', `blocked: ${message}`);
  }

  log(text: string, advice?: Advice): void {
    this.#fleet.append({ type: 'log', text: `${this.record.ticket_id} ${text}`, ...advice });
  }

  set(fields: Partial<JobRecord>): void {
    clearTimeout(this.#pending);
    this.#pending = undefined;
    writeJobRecord(this.#home, Object.assign(this.record, fields));
  }

  #setSoon(fields: Partial<JobRecord>): void {
    Object.assign(this.record, fields);
    // A record that cannot be written is only late; the journal's own failure will end the job.
    this.#pending ??= setTimeout(
      () =>
        void Promise.resolve()
          .then(() => this.set({}))
          .catch(() => {}),
      WRITE_EVERY_MS,
    );
  }
}

function moveLine(event: RunEvent): string | undefined {
  const move = MOVE.of(event);
  if (!move) return undefined;
  const { from, verdict, step } = move;
  return `${from}: ${verdict}${'to' in step ? `, to ${step.to}` : ''}`;
}
