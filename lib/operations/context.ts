import { resolve } from 'node:path';
import { openProject, type Project } from '../base/project.ts';
import type { Context } from './operation.ts';

export type ContextOptions = Partial<Omit<Context, 'project'>>;

/** A context in which whatever the host leaves out is silent, and never stops. */
export function createContext(options: ContextOptions = {}): Context {
  const directory = resolve(options.directory ?? '.');
  let project: Project | undefined;
  return {
    signal: new AbortController().signal,
    onProgress() {},
    warn() {},
    ...options,
    directory,
    get project() {
      project ??= openProject(directory);
      return project;
    },
  };
}
