import * as z from 'zod';
import { plural, table } from '../base/text.ts';
import { type CandidateResult, compareRenders } from '../toolpacks/graphics/compare.ts';
import { sizeOf } from '../toolpacks/graphics/images.ts';
import { captureFrame, inspectFrame } from '../toolpacks/graphics/renderdoc.ts';
import { takeScreenshot } from '../toolpacks/graphics/screenshot.ts';
import { defineOperation, type Operation } from './operation.ts';
import { launch, path, timeout } from './program-inputs.ts';

const output_dir = path('where to make the folder of results; .lemnos/graphics when left out').optional();
const display = z.string().optional().describe('the X11 display, such as :99; $DISPLAY when left out');

function presentCandidate({ path, psnr, ssim, differing_pixels, diff_image, side_by_side }: CandidateResult): string {
  const measures = [
    psnr !== undefined && `PSNR ${psnr?.toFixed(2) ?? '∞'} dB`,
    typeof ssim === 'number' && `SSIM ${ssim.toFixed(4)}`,
    plural(differing_pixels, 'differing pixel'),
  ];
  return [path, measures.filter(Boolean).join(', '), diff_image, side_by_side].join('\n  ');
}

export const operations: Operation[] = [
  defineOperation({
    name: 'graphics_compare_renders',
    command: 'graphics compare-renders',
    description:
      'Measure how renders differ from a reference, and write a difference image and a side-by-side for each.',
    input: z.object({
      ref: path('the reference image, PNG or JPEG'),
      candidates: z.array(z.string()).min(1).max(32).describe('images of the same size'),
      metrics: z
        .array(z.enum(['psnr', 'ssim']))
        .default(['psnr', 'ssim'])
        .describe('what to measure'),
      output_dir,
    }),
    positional: ['ref', 'candidates...'],
    handler: compareRenders,
    present: ({ candidates }) => candidates.map(presentCandidate).join('\n'),
  }),
  defineOperation({
    name: 'graphics_screenshot',
    command: 'graphics screenshot',
    description: 'Save a window or the whole X11 screen as a PNG, starting a program for it if one is given.',
    input: z.object({
      window: z.string().optional().describe("part of the window's title; the whole screen when left out"),
      ...launch,
      binary: path('a program to start first, and to end afterwards').optional(),
      delay_ms: z.int().min(0).max(60_000).default(500).describe('time for the window to draw itself'),
      timeout_s: timeout(30, 600),
      display,
      output_dir,
    }),
    positional: ['binary', 'args...'],
    handler: takeScreenshot,
    present: (screenshot) => `${screenshot.path} (${sizeOf(screenshot)})`,
  }),
  defineOperation({
    name: 'graphics_renderdoc_capture',
    command: 'graphics renderdoc-capture',
    description: 'Run a program under RenderDoc, capture one frame to an .rdc file, and end the program.',
    input: z.object({
      ...launch,
      frame: z.int().min(1).default(10).describe('the number of the frame'),
      timeout_s: timeout(60, 600),
      display,
      output_dir,
    }),
    positional: ['binary', 'args...'],
    handler: captureFrame,
    present: ({ capture, frame, api }) => `${capture} (${api}, frame ${frame})`,
  }),
  defineOperation({
    name: 'graphics_renderdoc_frame',
    command: 'graphics renderdoc-frame',
    description:
      "Replay a RenderDoc capture: list its actions and textures, and save an action's colour target as a PNG.",
    input: z.object({
      capture: path('the .rdc file'),
      event_id: z.int().min(1).optional().describe('the action to show; the last draw when left out'),
      timeout_s: timeout(120, 600),
      display,
      output_dir,
    }),
    positional: ['capture'],
    handler: inspectFrame,
    present: ({ api, draw_count, actions, textures, event_id, image }) =>
      [
        `${api}, ${plural(draw_count, 'draw')}`,
        table(actions.map((action) => [String(action.event_id), action.name])),
        table(textures.map((texture) => [texture.name, sizeOf(texture), texture.format])),
        `After event ${event_id}: ${image ?? 'no colour target'}`,
      ].join('\n\n'),
  }),
];
