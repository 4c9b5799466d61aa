import { readFileSync, writeFileSync } from 'node:fs';
import jpeg from 'jpeg-js';
import { expect, test } from 'vitest';
import { sandbox } from '../../support/index.ts';
import { openPng, paint, savePng } from './pictures.ts';

const grey = (level, width = 32) => paint(width, 24, () => [level, level, level]);

function boxWith(images) {
  const box = sandbox();
  for (const [name, image] of Object.entries(images)) savePng(box.path(name), image);
  return box;
}

const compare = (box, ...args) => box.json('graphics', 'compare-renders', ...args);

test('flat images give the values that the formulas do', async () => {
  const box = boxWith({ 'a.png': grey(100), 'b.png': grey(110) });
  const [other, same] = (await compare(box, 'a.png', 'b.png', 'a.png')).candidates;
  const c1 = (0.01 * 255) ** 2;
  expect(other.psnr).toBeCloseTo(20 * Math.log10(255 / 10), 9);
  expect(other.ssim).toBeCloseTo((2 * 100 * 110 + c1) / (100 ** 2 + 110 ** 2 + c1), 9);
  expect(other).toMatchObject({ identical: false, differing_pixels: 32 * 24, max_difference: 10 });
  expect(same).toMatchObject({ identical: true, psnr: null, ssim: 1, differing_pixels: 0 });
});

test('a textured image gives the values of scikit-image, and pictures that show where it differs', async () => {
  const texture = (x, y) => [(x * 4) % 256, (x * y) % 256, (y * 3) % 256];
  const banded = (x, y) => texture(x, y).map((level) => (y > 100 ? level - (level % 48) : level));
  const box = boxWith({ 'a.png': paint(64, 300, texture), 'b.png': paint(64, 300, banded) });
  const [result] = (await compare(box, 'a.png', 'b.png')).candidates;
  // scikit-image 0.19.3: peak_signal_noise_ratio on RGB, and structural_similarity on the luma
  // with gaussian_weights=True, sigma=1.5, use_sample_covariance=False and data_range=255.
  expect(result.psnr).toBeCloseTo(21.688464380817386, 8);
  expect(result.ssim).toBeCloseTo(0.9662436371829766, 8);

  const diff = openPng(result.diff_image);
  expect(diff.colourAt(5, 100)).toEqual([0, 0, 0]);
  expect(diff.colourAt(5, 101)[0]).toBeGreaterThan(96);
  const all = openPng(result.side_by_side);
  expect([0, 64, 128].map((left) => all.colourAt(left + 5, 200))).toEqual([
    texture(5, 200),
    banded(5, 200),
    diff.colourAt(5, 200),
  ]);
  expect(box.git('status', '--porcelain')).not.toContain('.lemnos');
});

test('reads JPEG, measures only what is asked, and notices alpha', async () => {
  const box = boxWith({ 'a.png': grey(100), 'clear.png': paint(32, 24, () => [100, 100, 100, 0]) });
  writeFileSync(box.path('b.jpg'), jpeg.encode(grey(110), 100).data);
  const { candidates } = await compare(box, 'a.png', 'b.jpg', 'clear.png', '--metrics', 'psnr', '--output-dir', 'out');
  expect(candidates[0].psnr).toBeCloseTo(28.13, 1);
  expect(candidates[0]).not.toHaveProperty('ssim');
  expect(candidates[0].diff_image).toContain(box.path('out'));
  expect(candidates[1]).toMatchObject({ identical: false, psnr: null });
});

test('a bad image is refused by name, and nothing is left behind', async () => {
  const box = boxWith({ 'a.png': grey(0), 'wide.png': grey(0, 40) });
  const bytes = readFileSync(box.path('a.png'));
  writeFileSync(box.path('cut.png'), bytes.subarray(0, 50));
  bytes.writeUInt32BE(2_000_000, 16);
  writeFileSync(box.path('huge.png'), bytes);
  box.write({ 'text.png': 'not a picture' });
  for (const [file, cause] of [
    ['wide.png', 'wide.png is 40×24, but the reference is 32×24'],
    ['huge.png', 'huge.png: it is too large, at 2000000×24'],
    ['cut.png', `Cannot read ${box.path('cut.png')}`],
    ['text.png', 'text.png: it is in another format'],
    ['gone.png', `There is no file ${box.path('gone.png')}`],
  ]) {
    const { exitCode, stderr } = await box.lemnos('graphics', 'compare-renders', 'a.png', 'a.png', file);
    expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
  }
  expect(box.list('.lemnos/graphics')).toEqual(['.gitignore']);
});
