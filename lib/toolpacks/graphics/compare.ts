import { join } from 'node:path';
import { UsageError } from '../../base/errors.ts';
import { type Caller, existing } from '../tool-call.ts';
import { type Image, readImage, sideBySide, sizeOf, writePng } from './images.ts';
import { difference, ssim } from './metrics.ts';
import { inNewFolder, type OutputRequest } from './outputs.ts';

interface CompareRequest extends OutputRequest {
  ref: string;
  candidates: string[];
  metrics: ('psnr' | 'ssim')[];
}

export interface CandidateResult {
  path: string;
  identical: boolean;
  psnr?: number | null;
  ssim?: number | null;
  differing_pixels: number;
  max_difference: number;
  diff_image: string;
  /** The path of an image that shows the reference, the candidate and the difference. */
  side_by_side: string;
}

export interface Comparison {
  ref: string;
  width: number;
  height: number;
  candidates: CandidateResult[];
}

export function compareRenders(request: CompareRequest, caller: Caller): Promise<Comparison> {
  const ref = existing('file', request.ref, caller);
  const paths = request.candidates.map((path) => existing('file', path, caller));
  const reference = readImage(ref);
  return inNewFolder('compare', request, caller, async (folder) => {
    const candidates: CandidateResult[] = [];
    for (const [index, path] of paths.entries()) {
      const candidate = readSameSize(path, reference);
      const { differingPixels, maxDifference, psnr, heatMap } = difference(reference, candidate);
      const result = {
        path,
        identical: differingPixels === 0,
        ...(request.metrics.includes('psnr') && { psnr }),
        ...(request.metrics.includes('ssim') && { ssim: await ssim(reference, candidate, caller.signal) }),
        differing_pixels: differingPixels,
        max_difference: maxDifference,
        diff_image: join(folder, `${index + 1}-diff.png`),
        side_by_side: join(folder, `${index + 1}-side-by-side.png`),
      };
      await writePng(result.diff_image, heatMap);
      await writePng(result.side_by_side, sideBySide([reference, candidate, heatMap]));
      candidates.push(result);
    }
    return { ref, width: reference.width, height: reference.height, candidates };
  });
}

function readSameSize(path: string, reference: Image): Image {
  const image = readImage(path);
  if (sizeOf(image) === sizeOf(reference)) return image;
  const cause = `${path} is ${sizeOf(image)}, but the reference is ${sizeOf(reference)}`;
  throw new UsageError('size-mismatch', `${cause}. Render both at the same size.`);
}
