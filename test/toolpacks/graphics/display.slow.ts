import { once } from 'node:events';
import { join } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { sandbox } from '../../support/index.ts';
import { lacks } from '../../support/programs.ts';
import { toolsOf } from '../client.ts';
import { openPng } from './pictures.ts';

const ORANGE = [255, 102, 0];
const BLUE = [0, 0, 255];
const binary = 'triangle';

/** A display of our own, and a program that draws on it. */
async function scene() {
  const box = sandbox();
  const xvfb = execa('Xvfb', ['-displayfd', '1', '-screen', '0', '320x240x24', '-nolisten', 'tcp', '-noreset'], {
    reject: false,
  });
  onTestFinished(() => void xvfb.kill());
  const [number] = await once(xvfb.stdout, 'data');
  Object.assign(box.env, { DISPLAY: `:${String(number).trim()}`, LIBGL_ALWAYS_SOFTWARE: '1' });
  await execa('g++', [join(import.meta.dirname, 'triangle.cpp'), '-o', box.path(binary), '-lGL', '-lX11']);
  const stillRunning = async () => (await execa('ps', ['-eo', 'args'])).stdout.includes(box.path(binary));
  return { box, stillRunning, call: await toolsOf(box, 'graphics') };
}

describe.skipIf(lacks('Xvfb', 'g++', 'import', 'xdotool'))('under Xvfb', () => {
  test('a screenshot shows the window, or the whole screen', async () => {
    const { call, stillRunning } = await scene();
    const window = await call('graphics_screenshot', { binary, window: 'angle (te' });
    expect(window).toMatchObject({ width: 160, height: 120 });
    expect([openPng(window.path).colourAt(80, 60), openPng(window.path).colourAt(2, 2)]).toEqual([ORANGE, BLUE]);
    expect(await stillRunning()).toBe(false);
    expect(await call('graphics_screenshot', { delay_ms: 0 })).toMatchObject({ width: 320, height: 240 });

    expect((await call('graphics_screenshot', { window: 'Other', timeout_s: 1 })).error).toMatch(
      /No window with "Other"/,
    );
    expect((await call('graphics_screenshot', { binary: '/bin/false', window: 'Other' })).error).toMatch(/exit code 1/);
  });

  test.skipIf(lacks('renderdoccmd'))('a frame that RenderDoc replays equals the screenshot', async () => {
    const { call, stillRunning } = await scene();
    const { capture, ...made } = await call('graphics_renderdoc_capture', { binary, frame: 20 });
    expect(made).toEqual({ api: 'OpenGL', frame: 20 });
    expect(await stillRunning()).toBe(false);

    const frame = await call('graphics_renderdoc_frame', { capture });
    expect(frame).toMatchObject({ draw_count: 1, textures: [{ width: 160, height: 120 }] });
    expect(frame.actions[1]).toMatchObject({ name: 'glDrawArrays()', vertices: 3 });
    const cleared = await call('graphics_renderdoc_frame', { capture, event_id: frame.actions[0].event_id });
    const { path } = await call('graphics_screenshot', { binary, window: 'Triangle' });
    const { candidates } = await call('graphics_compare_renders', {
      ref: path,
      candidates: [frame.image, cleared.image],
    });
    expect(candidates.map(({ identical }) => identical)).toEqual([true, false]);
    expect(openPng(cleared.image).colourAt(80, 60)).toEqual(BLUE);

    expect((await call('graphics_renderdoc_frame', { capture, event_id: 999 })).error).toMatch(
      /no action with event_id 999/,
    );
    expect((await call('graphics_renderdoc_frame', { capture: binary })).error).toMatch(/not a capture/);
    expect((await call('graphics_renderdoc_capture', { binary: '/bin/true' })).error).toMatch(/ended before frame 10/);
  });
});

test('a missing display or program is named', async () => {
  const box = sandbox({ 'a.rdc': '' });
  box.env.PATH = box.home;
  const call = await toolsOf(box, 'graphics');
  expect((await call('graphics_screenshot')).error).toMatch(/need an X11 display/);
  expect((await call('graphics_screenshot', { display: 'unused', delay_ms: 0 })).error).toMatch(
    /^import was not found/,
  );
  expect((await call('graphics_renderdoc_frame', { capture: 'a.rdc' })).error).toMatch(/^python3 was not found/);
});
