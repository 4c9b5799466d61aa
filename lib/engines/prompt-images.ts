import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { imagesIn } from '../base/images.ts';

/** The saved images that a prompt links to, in base64, so that the model sees them without having to open them. */
export function promptImages(prompt: string, directory: string): { path: string; mime: string; data: string }[] {
  return imagesIn(prompt)
    .filter(({ path }) => existsSync(join(directory, path)))
    .map(({ path, mime }) => ({ path, mime, data: readFileSync(join(directory, path), 'base64') }));
}
