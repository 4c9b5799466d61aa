import type { PendingPermission } from '../../../../fleet/job/permissions.ts';
import { change } from '../core/actions.ts';
import { t } from '../core/i18n.ts';
import { href } from '../core/route.ts';
import { Button } from '../parts/controls.tsx';
import { Icon } from '../parts/icon.tsx';
import { WorkerChip } from '../parts/indicators.tsx';

/** The permission requests. They stand above every view, because an agent waits only a few minutes. */
export function Permissions({ requests }: { requests: PendingPermission[] }) {
  if (requests.length === 0) return null;
  return (
    <section class="permissions" aria-label={t('Permission requests')} aria-live="polite">
      {requests.map(({ permission_id, ticket_id, run_id, worker, permission, patterns }) => {
        const answer = (response: string) => () => change('fleet_permissions_answer', { permission_id, response });
        return (
          <div key={permission_id}>
            <Icon name="shield" />
            <a href={href('runs', { run: run_id })}>{t('{id} asks for {permission}', { id: ticket_id, permission })}</a>
            {worker && <WorkerChip name={worker} />}
            {/* Never cut short: the end of a command is part of what is allowed. */}
            <code>{patterns.join('\n')}</code>
            <Button kind="danger" onClick={answer('reject')}>
              {t('Reject')}
            </Button>
            <Button onClick={answer('always')}>{t('Always allow')}</Button>
            <Button kind="primary" onClick={answer('once')}>
              {t('Allow once')}
            </Button>
          </div>
        );
      })}
    </section>
  );
}
