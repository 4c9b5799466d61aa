import { loadConfig, PROJECT_CONFIG } from '../base/config.ts';
import { UsageError } from '../base/errors.ts';
import { type Release, tryAcquire } from '../base/lock.ts';
import { notifyInBackground } from '../base/notify.ts';
import type { Project } from '../base/project.ts';
import { hasSandboxFlag, withSandboxRequired } from '../base/sandbox-settings.ts';
import { withStopSignal } from '../base/stop-scope.ts';
import type { AskPermission, Engine } from '../engines/engine.ts';
import { createEngine, prepareAgents } from '../engines/index.ts';
import { LocalBudget, withFinalSpend } from '../runs/budget.ts';
import { requireUndecided } from '../runs/decisions.ts';
import type { RunEvent, RunResult, RunStart } from '../runs/events.ts';
import { finishRun } from '../runs/finish.ts';
import { readRun } from '../runs/history.ts';
import { Journal, newRunId, projectLock } from '../runs/journal.ts';
import { type Notice, noticeReader, withAlert } from '../runs/notices.ts';
import type { AskPerson } from '../runs/questions.ts';
import { Run } from '../runs/run.ts';
import { recordSandbox } from '../runs/sandboxing.ts';
import type { RunState } from '../runs/state.ts';
import { watchForStop } from '../runs/stop.ts';
import { readerWithout, tamperedFiles } from '../runs/tampering.ts';
import { sandboxWarning } from '../sandbox/availability.ts';
import { enter, type Workflow } from './workflow.ts';

export interface LaunchOptions {
  project: Project;
  signal: AbortSignal;
  /** The run to go on with. A new one when absent. */
  runId?: string;
  /** The opencode that the user is chatting in, which then serves instead of a private one. */
  opencode?: Engine;
  askPermission?: AskPermission;
  askPerson?: AskPerson;
  /** Called once without an event when the run has begun, then for each event. */
  onChange?(state: RunState, event?: RunEvent): void;
  onNotice?(notice: Notice): void;
}

/** Runs a workflow to its end. Bad input throws before anything is recorded; every other ending is a result. */
export async function launch(workflow: Workflow, start: RunStart, options: LaunchOptions): Promise<RunResult> {
  const { runId = newRunId(workflow.name), onChange, onNotice } = options;
  requireUndecided(options.project.root, runId);
  const project = withoutTampering(options.project, start, runId);
  if (start.requiresSandbox) project.config = withSandboxRequired(project.config);
  const isRemote = workflow.isRemote?.(start.input);
  // Under `require`, this refuses before there is a run.
  const unconfined = isRemote ? undefined : await sandboxWarning(project);
  const engine = createEngine(project, options.opencode);
  const release = workflow.editsTree?.(start.input) ? lockTree(project) : undefined;
  try {
    const resolving = isRemote ? Promise.resolve({}) : prepareAgents(start.roles, project, engine, start.currentModel);
    // An engine that fails here fails the run below, which can then be resumed once the engine works.
    await resolving.catch((error) => {
      if (error instanceof UsageError) throw error;
    });

    const { budgetUsd, maxTokens } = workflow.limits?.(project.config) ?? project.config;
    const journal = await Journal.open(project.root, runId, {
      ...start,
      workflowVersion: workflow.version,
      configuredUsd: budgetUsd,
      requiresSandbox: hasSandboxFlag() || undefined,
    });
    const { state } = journal;
    onChange?.(state);
    journal.onEvent((event) => onChange?.(state, event));
    sendNotices(project, journal, onNotice);
    const askPermission = withAlert(journal, 'permission', options.askPermission);
    const askPerson = withAlert(journal, 'question', options.askPerson);
    const stop = watchForStop(options.signal, [journal.files.stop, ...(workflow.stopFiles?.(project) ?? [])]);
    const budget = new LocalBudget({ budgetUsd: state.budgetUsd ?? budgetUsd, maxTokens }, state.spending);
    const context = { project, journal, engine, budget, signal: stop.signal, askPermission, askPerson };
    const work = async () => {
      recordSandbox(context, unconfined);
      return enter(workflow, new Run(context, await resolving), start.input).catch((error) =>
        Promise.reject(withFinalSpend(budget, error)),
      );
    };
    const filesSoFar = async () => workflow.filesSoFar?.(new Run(context, {}));
    return await withStopSignal(stop.signal, () => finishRun(journal, work, filesSoFar)).finally(stop.close);
  } finally {
    await engine.close();
    release?.();
  }
}

/** Gives each notice of the run to the host, and to the command and the URL that the config names. */
function sendNotices({ root, config }: Project, journal: Journal, onNotice: LaunchOptions['onNotice']): void {
  const newNotices = noticeReader(root);
  journal.onEvent(() => {
    for (const notice of newNotices(journal.state)) {
      notifyInBackground({ ...config.notify, cwd: root, payload: notice });
      onNotice?.(notice);
    }
  });
}

/** The project with the settings that the user last gave it, whatever an agent on this work has made of them. */
function withoutTampering({ root, config }: Project, start: RunStart, runId: string): Project {
  const earlier = readRun(root, runId);
  const tampered = earlier ? tamperedFiles(root, earlier) : (start.tampered ?? {});
  const read = readerWithout(root, tampered);
  return { root, config: PROJECT_CONFIG in tampered ? loadConfig(root, read) : config, read };
}

/** Keeps other runs from changing the working tree, and refuses while one does. */
export function lockTree({ root }: Project): Release {
  const release = tryAcquire(projectLock(root, 'tree'));
  if (!release) {
    throw new UsageError(
      'tree-busy',
      'Another run is changing this working tree. Wait for it, or end it with `lemnos stop`.',
    );
  }
  return release;
}
