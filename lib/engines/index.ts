import type { Project } from '../base/project.ts';
import { commandEngine } from './command.ts';
import type { Engine } from './engine.ts';
import { opencodeEngine } from './opencode/engine.ts';
import { privateServer } from './opencode/server.ts';

/** The configured engine. It starts nothing until it is first used. */
export function createEngine({ root, config: { engine } }: Project): Engine {
  switch (engine.type) {
    case 'command':
      return commandEngine(engine.command);
    case 'opencode':
      return opencodeEngine(privateServer(engine.command ?? ['opencode'], root), root);
  }
}
