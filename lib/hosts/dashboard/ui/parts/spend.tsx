import { hasUnknownCost, type Spend as Usage } from '../../../../runs/spend.ts';
import { cost, dollars } from '../core/format.ts';
import { t } from '../core/i18n.ts';
import { Stat } from './layout.tsx';
import { Meter } from './marks.tsx';

const NEARLY_SPENT = 0.8;

export function Spend({ usage, budgetUsd }: { usage: Usage; budgetUsd: number | null }) {
  // A meter at zero would say that nothing was spent.
  if (hasUnknownCost(usage) && usage.costUsd === 0) return <Stat label={t('Spend')}>{t('Unknown')}</Stat>;
  return (
    <Stat label={t('Spend')}>
      {cost(usage)}
      {budgetUsd !== null && (
        <>
          <small>{t('of {budget}', { budget: dollars(budgetUsd) })}</small>
          <Meter
            value={usage.costUsd}
            max={budgetUsd}
            tone={usage.costUsd >= NEARLY_SPENT * budgetUsd ? 'warn' : 'busy'}
          />
        </>
      )}
    </Stat>
  );
}
