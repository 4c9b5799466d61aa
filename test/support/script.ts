import * as replies from './replies.ts';

/** What a scripted agent does in one turn. A plain string is just the reply. */
export interface Move {
  reply?: string;
  /** A text that calls for this move when the prompt has it, for the command engine only. */
  when?: string;
  /** Files to write, from the turn's directory. `{ticket}` in a name or a text stands for the ticket's id. */
  write?: Record<string, string>;
  /** A shell command to run in the turn's directory. */
  run?: string;
  sleepMs?: number;
  /** Makes the turn never finish. */
  hang?: boolean;
  /** The usage to report and the exit code, for the command engine only. */
  costUsd?: number;
  tokens?: number;
  exit?: number;
  /** For the loopback model only: tools to call before replying, and an HTTP status to fail with. */
  tools?: { name: string; input: object }[];
  status?: number;
  /** The one model that fails with `status`. */
  onlyFor?: string;
}

/**
 * Moves by step, by `<ticket> <step>` or by `<step> <lens>`. A list is played one move a turn, and its last move repeats.
 * A list with a `when` is not counted through: its first move that fits the prompt is played. Steps that are left out succeed.
 */
export type Script = Record<string, string | Move | (string | Move)[]>;

const DEFAULTS: Script = {
  task: replies.task(),
  feature: replies.feature(),
  research: replies.research(),
  'feature-architecture': replies.featureArchitecture(),
  decompose: replies.decomposition(),
  architecture: replies.architecture(),
  'refine-architecture': replies.architecture('Two modules.'),
  plan: replies.plan(),
  'refine-plan': replies.plan('Add login.js, with care.'),
  'review-plan': replies.planReview(),
  implement: { write: { 'login{ticket}.js': 'export const login = () => true;\n' } },
  fix: { write: { 'login{ticket}.js': 'export const login = () => "fixed";\n' } },
  'review-code': replies.codeReview(),
  'review-changes': '{"comments": []}',
  stage: 'Done.',
  'review-stage': replies.verdict(),
};

/** The script with its gaps filled, and every step as a list of whole moves. */
export function completeScript(script: Script): Record<string, Move[]> {
  const entries = Object.entries({ ...DEFAULTS, ...script }).map(([step, moves]) => {
    const usual = DEFAULTS[step.split(' ').at(-1) ?? ''];
    const reply = typeof usual === 'string' ? usual : 'Done.';
    return [step, [moves].flat().map((move) => (typeof move === 'string' ? { reply: move } : { reply, ...move }))];
  });
  return Object.fromEntries(entries);
}
