// Sorts out what follows the task in `/orch <task> [plan] [coder] [reviewer] [instruction]`. Each part may be left out.
import { posix } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { Documents } from '../../documents/documents.ts';
import { PLAN_FOLDER } from '../../documents/names.ts';
import { matchExactly } from '../../documents/references.ts';
import type { Task } from '../../documents/task.ts';
import { AgentNames } from '../../engines/agent-names.ts';
import type { Catalog } from '../../engines/engine.ts';
import { createEngine } from '../../engines/index.ts';
import { makeRequest } from '../../workflows/request.ts';
import type { Context } from '../operation.ts';

interface OrchWords {
  plan?: string;
  coder?: string;
  reviewer?: string;
  revise?: string;
}

/** With an instruction in `revise` already, every word is a name. */
export async function readOrchWords(
  words: string[],
  revise: string | undefined,
  task: Task,
  context: Context,
): Promise<OrchWords> {
  const count = revise === undefined ? await countNames(words, task, context) : words.length;
  if (count > 3)
    throw new UsageError(
      'bad-arguments',
      `There is no place for "${words.slice(3).join(' ')}". Put quotes around the whole text of --revise.`,
    );
  const instruction = count < words.length ? makeRequest(words.slice(count).join(' ')).text : revise;
  return { ...readNames(words.slice(0, count), task, context), revise: instruction };
}

/** How many of the words after `/orch` come before the instruction. */
export async function startOfInstruction([name, ...words]: string[], context: Context): Promise<number> {
  if (name === undefined || words.length < 2) return words.length + 1;
  const task = new Documents(context.project.root).findTask(name, context.directory);
  return 1 + (await countNames(words, task, context));
}

/** Adds to the refusal of a name how to give the word as an instruction, in case it was meant as one. */
export function suggestRevise(error: unknown): never {
  if (!(error instanceof UsageError) || error.code !== 'unknown-agent') throw error;
  throw new UsageError(error.code, `${error.message} If it begins an instruction, put --revise before it.`);
}

function readNames(names: string[], task: Task, { project, directory }: Context): OrchWords {
  const documents = new Documents(project.root);
  const [first = '', ...rest] = names;
  const file = documents.locate(first, directory);
  const meansOwnPlan = !file && namesTask(first, task);
  if (!meansOwnPlan && !looksLikePlan(file ?? first) && names.length < 3)
    return { coder: names[0], reviewer: names[1] };
  if (!meansOwnPlan && !(file && isMarkdown(file))) {
    throw new UsageError('no-plan', `There is no plan at ${first}. Leave it out to use ${documents.planPath(task)}.`);
  }
  return { plan: file, coder: rest[0], reviewer: rest[1] };
}

async function countNames(words: string[], task: Task, context: Context): Promise<number> {
  const [first = '', ...rest] = words;
  if (looksLikePlan(first) || (isMarkdown(first) && namesTask(first, task)))
    return 1 + (await countAgents(rest, context));
  // An id or any other Markdown file may also begin a sentence, so it is the plan only when just names follow.
  const mayBePlan = namesTask(first, task) || (isMarkdown(first) && rest.length === 2);
  if (mayBePlan && (await countAgents(rest, context)) === rest.length) return words.length;
  return countAgents(words, context);
}

async function countAgents(words: string[], context: Context): Promise<number> {
  // In a shell the catalog costs the start of an engine, so it is read only when the project's own names do not do.
  if (areAllNames(words, new AgentNames(context.project))) return words.length;
  const names = new AgentNames(context.project, await readCatalog(context));
  if (areAllNames(words, names)) return words.length;
  const [first = '', second = ''] = words;
  if (!names.isMeantAsName(first)) return names.isOwnAgent(first) && names.isMeantAsName(second) ? 2 : 0;
  return names.isMeantAsName(second) || second === 'reviewer' ? 2 : 1;
}

/** A lone word is never an instruction, nor are two of which one is a name. So a mistyped name is refused. */
function areAllNames(words: string[], names: AgentNames): boolean {
  const [, second] = words;
  if (words.length > 2 || words.some((word) => /\s/.test(word) && !names.isMeantAsName(word))) return false;
  return (
    second === undefined ||
    names.isOwnAgent(second) ||
    words.some((word) => names.isMeantAsName(word)) ||
    words.every((word) => names.couldResolve(word))
  );
}

async function readCatalog({ project, chat }: Context): Promise<Catalog> {
  const engine = createEngine(project, chat?.engine);
  return engine.catalog().finally(() => engine.close());
}

function namesTask(word: string, task: Task): boolean {
  return !word.includes('/') && matchExactly([task], word).length > 0;
}

function looksLikePlan(word: string): boolean {
  const isPath = isMarkdown(word) || !/\s/.test(word);
  return (isPath && word.includes(`${PLAN_FOLDER}/`)) || /plan.*\.md$/i.test(posix.basename(word));
}

function isMarkdown(word: string): boolean {
  return /\.md$/i.test(word);
}
