import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { packageRoot } from '../../lib/base/package.ts';

/** The first release, whose cost is the one to halve. */
export const RELEASE = 'e182681';

/** The folder of the built release: the one that `LEMNOS_BENCH_RELEASE` names, or else one made from git in `scratch`. */
export async function builtRelease(scratch: string): Promise<string> {
  if (process.env.LEMNOS_BENCH_RELEASE) return process.env.LEMNOS_BENCH_RELEASE;
  const folder = join(scratch, RELEASE);
  mkdirSync(folder);
  await execa('git', ['archive', RELEASE], { cwd: packageRoot }).pipe('tar', ['-x', '-C', folder]);
  symlinkSync(join(packageRoot, 'node_modules'), join(folder, 'node_modules'));
  await execa('tsx', ['scripts/build.ts'], { cwd: folder, preferLocal: true });
  return folder;
}
