import type { Mapping } from '../../../../tickets/mapping/map-to-tickets.ts';
import { change, toast } from '../core/actions.ts';
import { call } from '../core/api.ts';
import { t } from '../core/i18n.ts';
import { Button } from '../parts/controls.tsx';
import { FormDialog, modal } from '../parts/dialog.tsx';
import { ProjectField } from '../parts/projects.tsx';

/** Maps a document to tickets. Where there are several ticket projects, it asks for which. */
export function MakeTickets({ path }: { path: string }) {
  const begin = async () => {
    const summary = await call('ui_summary', {});
    if (summary.projects.length < 2) return makeTickets(path);
    modal.set(
      <FormDialog
        title={t('Make tickets')}
        submit={t('Create')}
        onSubmit={(values) => makeTickets(path, values.text('project'))}
      >
        <ProjectField of={summary} />
      </FormDialog>,
    );
  };
  return (
    <Button icon="board" onClick={begin}>
      {t('Make tickets')}
    </Button>
  );
}

async function makeTickets(file: string, project?: string): Promise<void> {
  const { unresolved, warnings } = (await change('to_tickets', { file, project })) as unknown as Mapping;
  const problems = [
    ...unresolved.map(({ id, dependency }) => t('{id} has an unresolved dependency: {dependency}', { id, dependency })),
    ...warnings,
  ];
  if (problems.length) toast(problems.join('\n'), 'warn');
  else toast(t('The tickets are on the board.'));
}
