// Images that were pasted into a chat. They are kept beside the tasks, and documents and prompts link to them.
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { writeAtomic } from './files.ts';

const FOLDER = '.task/images';
const LINK = /!\[([^\]\n]*)\]\((?:\.\.\/)?(\.task\/images\/[0-9a-f]{12}\.(png|jpeg|gif|webp))\)/g;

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
  if (!kind) return undefined;
  const path = `${FOLDER}/${createHash('sha256').update(content).digest('hex').slice(0, 12)}.${kind}`;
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
