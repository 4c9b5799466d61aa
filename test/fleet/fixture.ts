import { scriptAgent } from '../support/agent.ts';
import { addTickets } from '../support/fleet.ts';
import { sandbox } from '../support/index.ts';

/** A project with tickets and a scripted agent. `fleet` is that part of the config, and `settings` the rest. */
export async function fleetProject(work, script = {}, { files = {}, settings = {}, ...options } = {}) {
  const box = sandbox(files);
  const agent = scriptAgent(box, script);
  const store = await addTickets(box, work, options);
  box.configure(settings);
  const history = (id) => store.get(id).history.map(({ action }) => action);
  return {
    box,
    agent,
    store,
    history,
    steps: (id) => agent.calls().flatMap(({ ticket, step }) => (ticket === id ? step : [])),
  };
}

/** A shell command that waits until a file of that name is in the sandbox's HOME. */
export const waitFor = (name) => `until [ -e "$HOME/${name}" ]; do sleep 0.05; done`;
