import { createContext } from '../../lib/operations/context.ts';
import { parseInput } from '../../lib/operations/operation.ts';
import { operations } from '../../lib/operations/tickets/index.ts';
import { operations as mapping } from '../../lib/operations/tickets/to-tickets.ts';
import { sandbox } from '../support/index.ts';

export const FOLDER = '.opencode/tasks/shop';

/** A repository with the ticket project `shop`. `call('create', …)` runs the tool `task_create` in this process. */
export function shop(files = {}) {
  const box = sandbox({ '.lemnos/config.json': '{ "tickets": { "project": "shop" } }', ...files });
  const warnings = [];
  async function run(name, input) {
    const operation = [...operations, ...mapping].find((candidate) => candidate.name === name);
    const context = createContext({ directory: box.root, warn: (message) => warnings.push(message) });
    return JSON.parse(JSON.stringify(await operation.handler(parseInput(operation, input), context)));
  }
  const call = (verb, input = {}) => run(`task_${verb}`, input);
  return {
    box,
    warnings,
    call,
    on: (ticket_id, verb, input = {}) => call(verb, { ticket_id, ...input }),
    map: (file, options = {}) => run('to_tickets', { file, ...options }),
    kinds: async () => Object.fromEntries((await call('readiness')).map(({ id, kind }) => [id, kind])),
  };
}

export const actions = (ticket) => ticket.history.map(({ action }) => action);

export const ticketText = (id, lines = '', body = '') => `---\nid: ${id}\ntitle: Ticket ${id}\n${lines}---\n${body}`;

export const taskText = (title, { fields = '', dependencies = 'None', requirements = ['It works'] } = {}) =>
  `# Task: ${title}\n\n${fields}\n\n## Problem Statement\n\nNo ${title} yet.\n\n## Requirements\n\n` +
  `${requirements.map((text) => `- ${text}\n`).join('')}\n## Dependencies\n\n${dependencies}\n`;

export const PLAN = '# Plan\n\nUse a table.\n\n## Progress Checklist\n\n- [ ] Add the table\n- [x] Name it\n';
