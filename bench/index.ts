// `npm run bench` runs every benchmark in this folder; `npm run bench -- tickets` runs those whose name starts so.
import { readdirSync } from 'node:fs';
import { table } from '../lib/base/text.ts';
import buildOnce from '../test/support/build-once.ts';
import type { Benchmark, Figure } from './measure.ts';

const wanted = process.argv.slice(2).filter((word) => !word.startsWith('--'));
const files = readdirSync(import.meta.dirname)
  .filter((file) => file.endsWith('.bench.ts'))
  .filter((file) => wanted.length === 0 || wanted.some((name) => file.startsWith(name)));

buildOnce();
for (const file of files) {
  const benchmark: Benchmark = (await import(`./${file}`)).default;
  const figures = await benchmark();
  console.log(`\n${file.replace('.bench.ts', '')}\n${table(figures.map(row))}`);
  if (figures.some(isMissed)) process.exitCode = 1;
}

function isMissed({ value, atMost = Infinity, atLeast = -Infinity }: Figure): boolean {
  return !(value <= atMost && value >= atLeast);
}

function row(figure: Figure): string[] {
  const { name, value, unit, atMost, atLeast, detail = '' } = figure;
  const target = atMost !== undefined ? `≤ ${atMost}` : atLeast !== undefined ? `≥ ${atLeast}` : '';
  const verdict = target && `${target} ${isMissed(figure) ? 'MISSED' : 'met'}`;
  return [`  ${name}`, `${value.toFixed(value < 10 ? 2 : 0)} ${unit}`, verdict, detail];
}
