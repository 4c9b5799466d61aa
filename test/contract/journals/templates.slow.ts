// A template fails on a value that it is not given, so the values of the first release's templates are public.
import { test } from 'vitest';
import { releasedTemplates } from '../released-templates.ts';
import { expectSameEnding } from './resume.ts';

test.each(['task', 'plan-panel', 'review', 'fleet', 'auto'])(
  "%s ends the same with a project's copies of the first release's templates",
  (name) =>
    expectSameEnding(name, { after: 1 }, (box) =>
      box.write({ ...releasedTemplates, '.git/info/exclude': '.lemnos/commands\n.lemnos/templates\n' }),
    ),
);
