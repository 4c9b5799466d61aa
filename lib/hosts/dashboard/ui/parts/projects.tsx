// The choice of a ticket project. Neither control shows where there is nothing to choose.
import { t } from '../core/i18n.ts';
import { useRoute } from '../core/route.ts';
import { Field, Select } from './controls.tsx';

interface Projects {
  /** The project that the server used, which need not exist yet. */
  project: string;
  projects: string[];
}

/** Switches a view to another project. */
export function ProjectSwitch({ of: { project, projects }, onChange }: { of: Projects; onChange(name: string): void }) {
  if (projects.every((name) => name === project)) return null;
  return <Select label={t('Project')} value={project} options={projects} show={String} onChange={onChange} />;
}

/** A form's field `project`. It starts at the project last chosen, and offers only those that exist. */
export function ProjectField({ of: { project, projects } }: { of: Projects }) {
  const chosen = useRoute().project;
  if (projects.length < 2) return null;
  const first = [chosen, project].find((name) => name && projects.includes(name)) ?? projects[0];
  return (
    <Field label={t('Project')}>
      {(id) => <Select id={id} name="project" value={first} options={projects} show={String} />}
    </Field>
  );
}
