// The images that documents and prompts link to. Those pasted into a chat are kept beside the tasks, and screenshots
// with their run.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from './files.ts';

const FOLDER = '.task/images';
const LINK =
  /!\[([^\]\n]*)\]\((?:\.\.\/)?((?:\.task\/images|\.lemnos\/runs\/[\w-]+\/screenshots)\/[0-9a-f]{12}\.(png|jpeg|gif|webp))\)/g;

/** The kinds of image that models read, by the bytes that each begins with. */
const SIGNATURES = { png: /^.PNG/s, jpeg: /^\xff\xd8\xff/, gif: /^GIF8/, webp: /^RIFF.{4}WEBP/s };

export interface Image {
  label: string;
  /** The image's path from the project's root. */
  path: string;
  mime: string;
}

/** Returns the image's path, or undefined for a file that is no image. The same image always gets the same path. */
export async function saveImage(root: string, content: Buffer): Promise<string | undefined> {
  const start = content.toString('latin1', 0, 12);
  const [kind] = Object.entries(SIGNATURES).find(([, signature]) => signature.test(start)) ?? [];
  return kind && saveByContent(root, FOLDER, content, kind);
}

/** Returns the screenshot's path from the run's folder. */
export function saveScreenshot(runFolder: string, png: Buffer): Promise<string> {
  return saveByContent(runFolder, 'screenshots', png, 'png');
}

async function saveByContent(root: string, folder: string, content: Buffer, kind: string): Promise<string> {
  const path = `${folder}/${createHash('sha256').update(content).digest('hex').slice(0, 12)}.${kind}`;
  if (!existsSync(join(root, path))) await writeAtomic(join(root, path), content);
  return path;
}

/** The saved images that Markdown text links to, each once. */
export function imagesIn(text: string): Image[] {
  const images = [...text.matchAll(LINK)].map(([, label = '', path = '', kind]) => ({
    label,
    path,
    mime: `image/${kind}`,
  }));
  return [...new Map(images.map((image) => [image.path, image])).values()];
}
