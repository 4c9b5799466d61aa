import type { Project } from '../base/project.ts';
import { mermaidGraph } from '../documents/mermaid.ts';
import { overview } from './overview.ts';

/** The overview, with the dependency graph in Mermaid. */
export async function projectStatus(project: Project) {
  const whole = await overview(project);
  const nodes = whole.tasks.map(({ path, id, title, state, attention, dependsOn }) => ({
    key: path,
    label: `${id} ${title} (${attention ?? state})`,
    dependsOn,
  }));
  return { ...whole, mermaid: mermaidGraph(nodes) };
}
