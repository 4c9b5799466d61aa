import * as z from 'zod';
import { oneLine } from '../base/text.ts';
import { Documents } from '../documents/documents.ts';
import { nextTaskName } from '../documents/numbering.ts';
import { render } from '../documents/templates.ts';
import { recentDigests } from './background.ts';
import { jsonReply, OptionalList, Text } from './replies.ts';
import type { Request } from './request.ts';
import { createDocuments } from './saving.ts';
import type { Workflow } from './workflow.ts';

const TaskReply = z.object({
  title: Text,
  problem: Text,
  requirements: z.array(Text).min(1),
  outcome: Text,
  feedback: OptionalList,
  suggestions: OptionalList,
  agreements: OptionalList,
});

/** /auto_task: an agent words the task, and code numbers and writes it. */
export const taskWorkflow: Workflow<Request> = {
  name: 'task',
  version: 1,
  async run(run, request) {
    const { root, config } = run.project;
    const task = await run.ask({
      step: 'task',
      role: 'writer',
      access: 'read',
      prompt() {
        const documents = new Documents(root);
        const background = recentDigests(documents, documents.taskNames, config.digestTokens.task);
        return render(root, 'commands/auto_task', { ...request, background });
      },
      read: jsonReply(TaskReply),
    });

    const [path = ''] = await createDocuments(run, (documents) => {
      const { path, id } = nextTaskName(documents, task.title);
      const feedback = task.feedback.join('\n\n') || request.text;
      return [{ path, text: render(root, 'templates/task', { ...task, id, feedback }) }];
    });
    return {
      outcome: 'passed',
      message: `Wrote the task "${oneLine(task.title)}".`,
      files: [path],
      next: ['plan', new Documents(root).shortName(path)],
    };
  },
};
