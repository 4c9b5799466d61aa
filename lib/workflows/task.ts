import * as z from 'zod';
import { oneLine } from '../base/text.ts';
import { Documents } from '../documents/documents.ts';
import { nextTaskName } from '../documents/numbering.ts';
import { recentDigests } from './background.ts';
import { CLARIFICATIONS, describeAssumptions, WriterQuestions, writeWithQuestions } from './clarify.ts';
import { FROM_CHAT, fromChat } from './conversation.ts';
import { OptionalList, Text } from './replies.ts';
import { ORIGINAL_REQUEST, type Request } from './request.ts';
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
  questions: WriterQuestions,
});

/** /auto_task: an agent words the task, and code numbers and writes it. */
export const taskWorkflow: Workflow<Request> = {
  name: 'task',
  version: 1,
  async run(run, request) {
    const { root, config } = run.project;
    const task = await writeWithQuestions(run, {
      step: 'task',
      template: 'commands/auto_task',
      data() {
        const documents = new Documents(root);
        return { ...request, background: recentDigests(documents, documents.taskNames, config.digestTokens.task) };
      },
      reply: TaskReply,
    });

    const [path = ''] = await createDocuments(run, (documents) => {
      const { path, id } = nextTaskName(documents, task.title);
      const feedback = task.feedback.join('\n\n') || request.text;
      const originalRequest = feedback.includes(request.text) ? undefined : request.text;
      const data = { ...task, id, feedback, originalRequest, ...fromChat(request.conversation) };
      return [{ path, text: run.render('templates/task', data, [ORIGINAL_REQUEST, CLARIFICATIONS, FROM_CHAT]) }];
    });
    return {
      outcome: 'passed',
      message: `Wrote the task "${oneLine(task.title)}".`,
      report: describeAssumptions(task),
      files: [path],
      next: ['plan', new Documents(root).shortName(path)],
    };
  },
};
