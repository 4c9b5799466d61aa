import { joinFrontMatter, splitFrontMatter } from '../base/front-matter.ts';
import { listed } from '../base/text.ts';
import type { Documents } from '../documents/documents.ts';
import { Markdown } from '../documents/markdown.ts';
import { unscoredPlan } from '../documents/plan.ts';
import { InvalidReply } from '../runs/agent-step.ts';
import type { Run } from '../runs/run.ts';
import type { Source } from './background.ts';
import { documentDiff } from './document-diff.ts';
import { documentReply, orUnchanged } from './replies.ts';
import { replaceDocument } from './saving.ts';
import type { Workflow } from './workflow.ts';

export interface ReviseInput {
  kind: 'task' | 'feature';
  path: string;
  /** What to change. */
  wish: string;
}

/** A document as it was when the run began. */
interface Original extends Source {
  raw: string;
}

interface Revision extends Original {
  revised: string;
}

/** `--revise` on a task or a feature: the writer revises it, and the architect then its architecture. */
export const reviseWorkflow: Workflow<ReviseInput> = {
  name: 'revise',
  version: 1,
  async run(run, input) {
    const { kind, path, wish } = input;
    const originals = await run.once('originals', () => readOriginals(run.documents(), input));
    const revise = async (step: string, role: string, document: Original, subject?: Source): Promise<Revision> => {
      const prompt = () => run.render('templates/revise', { wish, document, subject });
      return { ...document, revised: await run.ask(step, { role, prompt, reply: readerOf(document) }) };
    };

    const document = await revise(`revise-${kind}`, 'writer', originals.document);
    const architecture =
      originals.architecture &&
      (await revise('revise-architecture', 'architect', originals.architecture, { path, text: document.revised }));
    const changes = [document, architecture ?? []].flat().filter(({ text, revised }) => revised !== text);
    if (changes.length === 0)
      return { outcome: 'passed', message: `Nothing was changed: the writer found that ${path} needs no revision.` };

    const files = await run.once('saved', async () => {
      // The plan comes first, so that no kill leaves it scored against a task that has changed.
      const plan = kind === 'task' ? await unscorePlan(run, path) : [];
      for (const change of changes) await save(run, change);
      return [...changes.map(({ path }) => path), ...plan];
    });
    const next = kind === 'task' ? ['plan', run.documents().shortName(path)] : nextForFeature(run, path);
    const diff = changes.map(({ path, text, revised }) => documentDiff(path, text, revised)).join('');
    return { outcome: 'passed', message: `Revised the ${kind}.`, files, diff, next };
  },
};

function readOriginals(documents: Documents, { kind, path }: ReviseInput) {
  const original = (path: string) => ({ path, raw: documents.readRaw(path) ?? '', text: documents.read(path) ?? '' });
  const architecturePath =
    kind === 'task' ? documents.architecturePath(documents.findTask(path)) : documents.findFeature(path).architecture;
  const architecture = architecturePath ? original(architecturePath) : undefined;
  return { document: original(path), architecture: architecture?.text.trim() ? architecture : undefined };
}

/** A revision must keep the shape of the document, so that a question or a fragment never takes its place. */
function readerOf({ text }: Original): (reply: string) => string {
  const { sections, title } = new Markdown(text);
  const read = documentReply(sections.filter(({ depth }) => depth === 2).map(({ heading }) => heading));
  return orUnchanged(text, (reply) => {
    const revised = read(reply);
    if (!revised.trim() || (title && !new Markdown(revised).title))
      throw new InvalidReply('The reply must be the whole document, from its title on.');
    return revised.trim() === text.trim() ? text : revised;
  });
}

function save(run: Run, { path, raw, revised }: Revision): Promise<void> {
  return replaceDocument(run, { path, text: joinFrontMatter({ ...splitFrontMatter(raw, path), body: revised }) }, raw);
}

/** Takes the score and the open issues off a task's plan. Returns the plan's path if the file has changed. */
async function unscorePlan(run: Run, taskPath: string): Promise<string[]> {
  const documents = run.documents();
  const path = documents.planPath(documents.findTask(taskPath));
  const raw = documents.readRaw(path);
  if (raw === undefined) return [];
  run.note(
    `${path} was written for the task as it was, so it is now unscored and has no open issues. Plan again to bring it in line.`,
  );
  const plan = documents.readPlan(path);
  if (!plan?.review) return [];
  await replaceDocument(run, { path, text: unscoredPlan(plan.text, raw) }, raw);
  return [path];
}

function nextForFeature(run: Run, path: string): string[] {
  const documents = run.documents();
  const tasks = documents.tasksOf(documents.findFeature(path)).map((task) => documents.shortName(task.path));
  if (tasks.length === 0) return ['decompose', documents.shortName(path)];
  run.note(`The feature's tasks are as they were. Revise those that the change touches: ${listed(tasks, 10)}.`);
  return ['task', '<task>', '--revise', '<text>'];
}
