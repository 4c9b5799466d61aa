import { existsSync, realpathSync } from 'node:fs';
import { copyFile, mkdir, readdir, symlink, writeFile } from 'node:fs/promises';
import { delimiter, dirname, join } from 'node:path';

/** The top of the user's working tree, and the folder that stands for it. */
export interface Relocation {
  from: string;
  to: string;
}

/** Points every mention of the user's working tree in `text` at the copy. */
export function relocate(text: string, { from, to }: Relocation): string {
  const startsPath = /(?:^|[\s"'=:;])$/;
  const endsName = /^(?:$|[\s"':;/\\])/;
  return text.replaceAll(from, (found, at: number) =>
    startsPath.test(text.slice(0, at)) && endsName.test(text.slice(at + from.length)) ? to : found,
  );
}

/** Gives the copy an installed folder, `node_modules` or a Python environment, without copying its packages. */
export async function linkDependencies(path: string, relocation: Relocation): Promise<void> {
  const name = path.replace(/\/$/, '');
  const [original, copy] = [join(relocation.from, name), join(relocation.to, name)];
  if (name.endsWith('node_modules')) return mirrorModules(original, copy, relocation);
  await mkdir(dirname(copy), { recursive: true });
  await symlink(original, copy, 'junction');
}

/** A link to the whole folder would not do: its workspace links lead to the user's source, and tools keep caches in it. */
async function mirrorModules(original: string, copy: string, relocation: Relocation): Promise<void> {
  await mkdir(copy, { recursive: true });
  for (const entry of await readdir(original, { withFileTypes: true })) {
    const [source, target] = [join(original, entry.name), join(copy, entry.name)];
    if (/^\.(?:cache|tmp|vite.*)$/.test(entry.name) || !existsSync(source)) continue;
    if (entry.isFile()) await copyFile(source, target);
    else if (entry.isSymbolicLink()) await symlink(relocate(realpathSync(source), relocation), target, 'junction');
    else if (/^(?:@|\.bin$|\.pnpm$)/.test(entry.name)) await mirrorModules(source, target, relocation);
    else await symlink(source, target, 'junction');
  }
}

/** Python imports this after it has read the editable installs, which name the user's source by its full path. */
const REDIRECT_EDITABLE_INSTALLS = `import os, sys

def moved(path, old=os.environ["LEMNOS_COPIED_FROM"], new=os.environ["LEMNOS_COPIED_TO"]):
    real = os.path.realpath(path)
    inside = (real + os.sep).startswith(old + os.sep) and os.path.exists(new + real[len(old):])
    return new + real[len(old):] if inside and "site-packages" not in real else path

sys.path[:] = [path and moved(path) for path in sys.path]
for name, module in list(sys.modules.items()):
    if name.startswith("__editable__") and hasattr(module, "MAPPING"):
        module.MAPPING.update({package: moved(path) for package, path in module.MAPPING.items()})
`;

/** The variables that keep a check inside the copy, and away from what the user has installed and built. */
export async function isolatingEnvironment(folder: string, root: string, relocation: Relocation) {
  const hooks = join(folder, 'python');
  await mkdir(hooks);
  await writeFile(join(hooks, 'sitecustomize.py'), REDIRECT_EDITABLE_INSTALLS);
  const { PYTHONPATH, NODE_PATH } = process.env;
  return {
    LEMNOS_COPIED_FROM: relocation.from,
    LEMNOS_COPIED_TO: relocation.to,
    PYTHONPATH: PYTHONPATH ? hooks + delimiter + PYTHONPATH : hooks,
    ...(NODE_PATH && { NODE_PATH: relocate(NODE_PATH, relocation) }),
    // Python would write bytecode into the user's environment.
    PYTHONDONTWRITEBYTECODE: '1',
    // Either installer would point the user's editable install at the copy.
    UV_NO_SYNC: '1',
    PIP_DRY_RUN: '1',
    // In a shared target folder, a build of the old source would pass for the user's.
    CARGO_TARGET_DIR: join(root, 'target'),
  };
}
