import * as z from 'zod';
import { engineCatalog } from '../../queries/catalog.ts';
import { readSettings, writeSettings } from '../../setup/settings.ts';
import { revision, uiOperation } from './define.ts';

export const settings = uiOperation('settings', {
  description: "The text of the project's config, and the settings in force.",
  input: z.object({}),
  handler: (_, { directory }) => readSettings(directory),
});

export const saveSettings = uiOperation('save_settings', {
  description: "Replace the text of the project's config, if it is valid and nobody else has changed it.",
  input: z.object({ text: z.string(), revision, dry_run: z.boolean().optional().describe('only validate it') }),
  terminalOnly: true,
  handler: ({ text, revision, dry_run }, { directory }) =>
    writeSettings(directory, text, revision, { dryRun: dry_run }),
});

export const catalog = uiOperation('catalog', {
  description: 'The agents and models that the engine offers, and the model of each tier.',
  input: z.object({}),
  handler: (_, { project }) => engineCatalog(project),
});
