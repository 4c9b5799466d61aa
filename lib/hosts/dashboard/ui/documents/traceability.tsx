import { useState } from 'preact/hooks';
import { truncate } from '../../../../base/text.ts';
import { count } from '../core/format.ts';
import { t, word } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { hrefWith, setParams, useRoute } from '../core/route.ts';
import { Button } from '../parts/controls.tsx';
import { Badge, TicketChip } from '../parts/indicators.tsx';
import { Empty, Pending, Sheet, Stat, Table } from '../parts/layout.tsx';
import { ProjectSwitch } from '../parts/projects.tsx';

export function Traceability() {
  const { project } = useRoute();
  const [limit, setLimit] = useState(100);
  const query = useQuery('ui_traceability', { project, limit }, ['tickets']);
  if (!query.data) return <Pending query={query} />;
  const { rows, total, unverified, verifyingNothing } = query.data;
  const projectSwitch = <ProjectSwitch of={query.data} onChange={(project) => setParams({ project })} />;
  if (total === 0) {
    return (
      <Empty icon="table" title={t('No tickets yet')} text={t('The matrix shows which ticket verifies which.')}>
        {projectSwitch}
      </Empty>
    );
  }
  return (
    <Sheet>
      <div class="row">{projectSwitch}</div>
      <div class="panel stats">
        <Stat label={t('Tickets')}>{count(total)}</Stat>
        <Stat label={t('Verified by nothing')}>{count(unverified)}</Stat>
        <Stat label={t('Verifying nothing')}>{count(verifyingNothing)}</Stat>
      </div>
      <Table columns={[t('Ticket'), t('Source'), t('Role'), t('Status'), t('Verifies'), t('Verified by')]}>
        {rows.map((row) => {
          const gap = row.orphan && <span class="badge warn">{t('Nothing')}</span>;
          const isTester = row.role === 'tester';
          return (
            <tr key={row.id}>
              <td class="wide">
                <a class="row" href={hrefWith({ ticket: row.id })}>
                  <span class="id">{row.id}</span>
                  <span class="clipped">{row.title}</span>
                </a>
              </td>
              <td class="id" title={row.source ?? ''}>
                {row.source && truncate(row.source, 32)}
              </td>
              <td class="muted">{word(row.role)}</td>
              <td>
                <Badge state={row.status} />
              </td>
              <td>{row.verifies ? <TicketChip id={row.verifies} /> : isTester && gap}</td>
              <td>
                {row.verified_by.slice(0, 4).map((id) => (
                  <TicketChip key={id} id={id} />
                ))}
                {row.verified_by.length > 4 && ' …'}
                {row.self_verified && <span class="badge good">{t('Itself')}</span>}
                {!isTester && gap}
              </td>
            </tr>
          );
        })}
      </Table>
      {total > rows.length && (
        <Button onClick={() => setLimit(limit * 2)}>{t('{n} more', { n: total - rows.length })}</Button>
      )}
    </Sheet>
  );
}
