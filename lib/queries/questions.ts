import type { Project } from '../base/project.ts';
import { JOB } from '../fleet/job/keys.ts';
import type { Question } from '../runs/questions.ts';
import type { RunSummary } from '../runs/summaries.ts';
import { allWaiting } from './waiting.ts';

export interface WaitingQuestions {
  /** What `answer --run` takes. */
  name: string;
  workflow: string;
  /** A document's path, a ticket's id, or the first words of a request. */
  subject: string;
  questions: Question[];
}

/** The open questions of every run and job. Pass `runs` where they have been read already. */
export function waitingQuestions(project: Project, runs?: RunSummary[]): WaitingQuestions[] {
  return allWaiting(project, runs).map((waiting) => {
    const { workflow, subject } =
      'run' in waiting ? waiting.run.start : { workflow: JOB.name, subject: waiting.job.ticket_id };
    return { name: waiting.name, workflow, subject, questions: waiting.questions };
  });
}
