import { readFileSync, writeFileSync } from 'node:fs';
import { PNG } from 'pngjs';

/** `colourAt(x, y)` gives red, green, blue and, if it likes, alpha. */
export function paint(width, height, colourAt) {
  const image = new PNG({ width, height });
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) image.data.set([...colourAt(x, y), 255].slice(0, 4), 4 * (y * width + x));
  }
  return image;
}

export function savePng(path, image) {
  writeFileSync(path, PNG.sync.write(image));
}

export function openPng(path) {
  const { width, height, data } = PNG.sync.read(readFileSync(path));
  const colourAt = (x, y) => [...data.subarray(4 * (y * width + x)).subarray(0, 3)];
  return { width, height, colourAt };
}
