import { messageOf } from '../../base/errors.ts';
import type { Project } from '../../base/project.ts';
import { oneLine } from '../../base/text.ts';
import type { TreeRange } from '../../repo/diff.ts';
import type { Checkout } from '../../repo/git.ts';
import { ScratchCopy } from '../scratch/copy.ts';
import { linkDependencies, relocate } from '../scratch/dependencies.ts';
import { copyPaths, sortIgnored } from '../scratch/ignored-files.ts';
import { type DriverRequest, emptyVisit, type Visit } from './protocol.ts';
import { type VisitOptions, visitApp } from './visit.ts';

/** Visits the app as it was before the work, served from a scratch copy. What gets in the way is the visit's problem. */
export function visitOldSource(
  { project, checkout, range }: { project: Project; checkout: Checkout; range: TreeRange },
  request: DriverRequest,
  options: VisitOptions,
): Promise<Visit> {
  const { signal } = options;
  // Made for the new tree, so that the work's new files do not pass for ignored ones.
  return ScratchCopy.use(checkout, range.to, signal, async (copy) => {
    const { root, relocation } = copy;
    // Ignored folders such as dist/ stay behind, since they may hold the new source in built form.
    const { dependencies, files } = sortIgnored(checkout.top, await copy.untracked());
    await copy.checkOut(range.from, []);
    await copyPaths([...(await copy.submodules()), ...files], relocation, signal);
    for (const path of dependencies) await linkDependencies(path, relocation);

    const env = await copy.environment();
    const settings = { ...request.settings, serve: relocate(request.settings.serve, relocation) };
    return visitApp({ ...project, root }, { ...request, settings }, { ...options, env });
  }).catch((error) => {
    signal.throwIfAborted();
    return emptyVisit(oneLine(messageOf(error)));
  });
}
