import { setImmediate } from 'node:timers/promises';
import { ssim as ssimOf } from 'ssim.js';
import { type Image, rowsOf } from './images.ts';

const WINDOW = 11;
const STRIP_ROWS = 128;

export interface Difference {
  /** Pixels that differ in any channel, alpha included. */
  differingPixels: number;
  /** The largest difference in any channel, from 0 to 255. */
  maxDifference: number;
  /** The PSNR in decibels, over red, green and blue. Null stands for infinity: the colours are equal. */
  psnr: number | null;
  /** An image that is black where the pixels are equal, then from red to yellow as they differ more. */
  heatMap: Image;
}

export function difference(a: Image, b: Image): Difference {
  const heat = Buffer.alloc(a.data.length, Uint8Array.of(0, 0, 0, 255));
  const delta = (index: number) => Math.abs((a.data[index] ?? 0) - (b.data[index] ?? 0));
  let squares = 0;
  let differingPixels = 0;
  let maxDifference = 0;
  for (let pixel = 0; pixel < heat.length; pixel += 4) {
    const largest = Math.max(delta(pixel), delta(pixel + 1), delta(pixel + 2), delta(pixel + 3));
    if (largest === 0) continue;
    squares += delta(pixel) ** 2 + delta(pixel + 1) ** 2 + delta(pixel + 2) ** 2;
    differingPixels++;
    maxDifference = Math.max(maxDifference, largest);
    // The red starts well above black, so that a difference of one level can be seen.
    heat[pixel] = Math.min(255, 96 + 4 * largest);
    heat[pixel + 1] = largest;
  }
  const meanSquare = squares / (3 * a.width * a.height);
  return {
    differingPixels,
    maxDifference,
    psnr: squares === 0 ? null : 10 * Math.log10(255 ** 2 / meanSquare),
    heatMap: { width: a.width, height: a.height, data: heat },
  };
}

/** Mean SSIM of the luma at full size, with a Gaussian window. Null for an image smaller than the window. */
export async function ssim(a: Image, b: Image, signal: AbortSignal): Promise<number | null> {
  if (Math.min(a.width, a.height) < WINDOW) return null;
  const windowRows = a.height - WINDOW + 1;
  let sum = 0;
  // Overlapping strips give the same mean and save memory: the library holds some twenty copies of its input.
  for (let top = 0; top < windowRows; top += STRIP_ROWS) {
    const strip = (image: Image) => {
      const rows = rowsOf(image, top, STRIP_ROWS + WINDOW - 1);
      return { ...rows, data: new Uint8ClampedArray(rows.data) };
    };
    const options = { ssim: 'fast', windowSize: WINDOW, downsample: false, rgb2grayVersion: 'original' } as const;
    const { mssim, ssim_map } = ssimOf(strip(a), strip(b), options);
    sum += mssim * ssim_map.height;
    await setImmediate(undefined, { signal });
  }
  return sum / windowRows;
}
