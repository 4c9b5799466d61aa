import type { Operation } from '../operation.ts';
import { answer } from './answer.ts';
import { archive } from './archive.ts';
import { clean } from './clean.ts';
import { commands } from './commands.ts';
import { resume, stop } from './control.ts';
import { accept, undo } from './decisions.ts';
import { evaluate } from './eval.ts';
import { runOwn } from './own.ts';
import { reviews } from './reviews.ts';
import { status } from './status.ts';
import { poll, start } from './tools.ts';

export const operations: Operation[] = [
  ...commands,
  ...reviews,
  runOwn,
  status,
  archive,
  clean,
  resume,
  answer,
  stop,
  accept,
  undo,
  evaluate,
  start,
  poll,
];
