import { readFileSync, statSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import jpeg from 'jpeg-js';
import { PNG } from 'pngjs';
import { messageOf, UsageError } from '../../base/errors.ts';

/** An image as 8-bit RGBA, row by row. */
export interface Image {
  width: number;
  height: number;
  data: Buffer;
}

const MAX_MEGAPIXELS = 36;
const MAX_MEGABYTES = 200;

/** Reads a PNG or JPEG file. An oversized one is refused before it is decoded. */
export function readImage(path: string): Image {
  try {
    if (statSync(path).size > MAX_MEGABYTES * 1e6) throw new Error(`it is larger than ${MAX_MEGABYTES} MB`);
    return decode(readFileSync(path));
  } catch (error) {
    const advice = `Give a PNG or JPEG file of at most ${MAX_MEGAPIXELS} megapixels.`;
    throw new UsageError('bad-image', `Cannot read ${path}: ${messageOf(error)}. ${advice}`);
  }
}

function decode(bytes: Buffer): Image {
  if (bytes.toString('hex', 0, 2) === 'ffd8')
    return jpeg.decode(bytes, { maxResolutionInMP: MAX_MEGAPIXELS, maxMemoryUsageInMB: 1024 });
  if (bytes.toString('latin1', 1, 4) !== 'PNG') throw new Error('it is in another format');
  const size = { width: bytes.readUInt32BE(16), height: bytes.readUInt32BE(20) };
  if (size.width * size.height > MAX_MEGAPIXELS * 1e6) throw new Error(`it is too large, at ${sizeOf(size)}`);
  return PNG.sync.read(bytes);
}

export async function writePng(path: string, image: Image): Promise<void> {
  await writeFile(path, PNG.sync.write(Object.assign(new PNG(), image), { filterType: 1 }));
}

export function sizeOf({ width, height }: Pick<Image, 'width' | 'height'>): string {
  return `${width}×${height}`;
}

/** Joins images of one size, from left to right. */
export function sideBySide(images: [Image, ...Image[]]): Image {
  const { width, height } = images[0];
  const rows = Array.from({ length: height }, (_, row) => images.map((image) => rowsOf(image, row, 1).data));
  return { width: width * images.length, height, data: Buffer.concat(rows.flat()) };
}

/** A view of up to `count` rows. */
export function rowsOf({ width, height, data }: Image, first: number, count: number): Image {
  const end = Math.min(height, first + count);
  return { width, height: end - first, data: data.subarray(first * width * 4, end * width * 4) };
}
