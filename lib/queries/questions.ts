import type { Project } from '../base/project.ts';
import { listRuns } from '../runs/history.ts';
import { openQuestions, type Question } from '../runs/questions.ts';
import { waitingRuns } from './waiting.ts';

export interface WaitingQuestions {
  /** What `answer --run` takes. */
  name: string;
  workflow: string;
  /** A document's path, a ticket's id, or the first words of a request. */
  subject: string;
  questions: Question[];
}

/** The open questions of every run and job. Pass `runs` where they have been read already. */
export function waitingQuestions({ root }: Project, runs = listRuns(root)): WaitingQuestions[] {
  return waitingRuns(root, runs).map((run) => {
    const { workflow, subject } = run.start;
    return { name: run.id, workflow, subject, questions: openQuestions(run) };
  });
}
