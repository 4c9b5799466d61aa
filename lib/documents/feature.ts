import { Markdown } from './markdown.ts';
import { FEATURE_FOLDER, type Named } from './names.ts';
import { titleOf } from './task.ts';

export interface Feature extends Named {
  id: string;
  text: string;
  title: string;
  problem: string;
  description: string;
  requirements: string[];
  /** Paths of the companion files that exist. */
  architecture: string | undefined;
  research: string | undefined;
  decomposition: string | undefined;
}

/** The names that Lemnos gives to a feature's companions. */
export function companionPaths(id: string) {
  return {
    architecture: `${FEATURE_FOLDER}/arch_${id}.md`,
    research: `${FEATURE_FOLDER}/arch_${id}_research.md`,
    decomposition: `${FEATURE_FOLDER}/${id}-decomposition.md`,
    progress: `${FEATURE_FOLDER}/${id}-progress.md`,
    decisions: `${FEATURE_FOLDER}/${id}-decisions.md`,
  };
}

export function isFeatureName(name: Named): name is Named & { id: string } {
  if (name.id === undefined || name.id.includes('_')) return false;
  return !name.slug.endsWith('_decomposition') && !Object.values(companionPaths(name.id)).includes(name.path);
}

export function parseFeature(name: Named & { id: string }, text: string, exists: (path: string) => boolean): Feature {
  const markdown = new Markdown(text);
  const { id, slug } = name;
  const own = companionPaths(id);
  // A name with the slug comes first: two features may share an id.
  const find = (withSlug: string[], plain: string) =>
    [...withSlug.map((file) => `${FEATURE_FOLDER}/${file}`), plain].find(exists);
  return {
    ...name,
    text,
    title: titleOf(markdown, name),
    problem: markdown.section('Problem Statement')?.text ?? '',
    description: markdown.section('Feature Description')?.text ?? '',
    requirements: markdown.items(markdown.section('Requirements')),
    architecture: find(
      [`arch_${id}_${slug}.md`, `arch_${id}_${slug}.md.md`, `arch_${id}-${slug}.md`],
      own.architecture,
    ),
    research: find([`arch_${id}_${slug}_research.md`], own.research),
    decomposition: find([`${id}_${slug}_decomposition.md`], own.decomposition),
  };
}
