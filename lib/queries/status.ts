import type { Project } from '../base/project.ts';
import { mermaidGraph } from '../documents/mermaid.ts';
import { overview } from './overview.ts';

const RECENT_RUNS = 5;

/** The overview, with only the recent and running runs, and the dependency graph in Mermaid. */
export async function projectStatus(project: Project) {
  const whole = await overview(project);
  const runs = whole.runs.filter(({ status }, index) => index < RECENT_RUNS || status === 'running');
  const nodes = whole.tasks.map(({ path, id, title, state, attention, dependsOn }) => ({
    key: path,
    label: `${id} ${title} (${attention ?? state})`,
    dependsOn,
  }));
  return { ...whole, runs, mermaid: mermaidGraph(nodes) };
}
