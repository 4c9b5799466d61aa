import { resolve } from 'node:path';
import { openProject } from '../../base/project.ts';
import { engineSettings } from '../../engines/programs.ts';
import { reportOn, surveyOpencode } from '../../queries/delegation.ts';
import { findRun, isRunning, runIds, stopRuns, waitForRun } from '../../runs/history.ts';
import { type Context, defineOperation, type Operation } from '../operation.ts';
import { DelegationInput } from './input.ts';
import { FALLBACK_AGENT, startDelegation } from './start.ts';

const opencode = defineOperation({
  name: 'opencode',
  command: 'delegate',
  description: 'Hand a coding task to opencode. A long one goes on in the background, and is polled.',
  input: DelegationInput,
  positional: ['prompt...'],
  exitCodeIsError: true,
  async handler(input, host): Promise<object> {
    const context = onOpencodeIn(resolve(host.directory, input.directory ?? '.'), host);
    const { root } = context.project;
    const named = input.run_id && findRun(root, input.run_id).id;
    const running = runIds(root, 'delegate').filter((id) => isRunning(root, id));
    const awaited = async (id: string) => {
      await waitForRun(root, id, input.wait_seconds * 1000, context.signal);
      return reportOn(root, id);
    };

    switch (input.action) {
      case 'run':
      case 'session':
        return awaited(await startDelegation(input, context));
      case 'agents':
        return { ...(await surveyOpencode(context.project)), fallback_agent: FALLBACK_AGENT };
      case 'status': {
        if (named) return awaited(named);
        const { agents, ...found } = await surveyOpencode(context.project);
        return { server_running: running.length > 0, port: null, ...found, agent_count: agents.length, running };
      }
      case 'stop': {
        const ids = running.filter((id) => !named || id === named);
        const { stopping } = await stopRuns(root, ids);
        return { status: stopping.length ? 'stopping' : 'stopped', run_ids: ids };
      }
    }
  },
  present: (output) => JSON.stringify(output, null, 2),
  exitCode: (output) => ('status' in output && ['error', 'timeout'].includes(String(output.status)) ? 1 : 0),
});

export const operations: Operation[] = [opencode];

/** A context for `directory` whose engine is opencode, whichever engine the project's workflows use. */
function onOpencodeIn(directory: string, host: Context): Context {
  const { root, config } = openProject(directory);
  const engine = engineSettings(config, 'opencode') ?? config.engine;
  const { signal, onProgress, warn, detach } = host;
  return { signal, onProgress, warn, detach, directory, project: { root, config: { ...config, engine } } };
}
