import { hasUnknownCost, type Spend } from '../../../../runs/spend.ts';
import { cost, dollars } from '../core/format.ts';
import { t } from '../core/i18n.ts';
import { Meter } from './indicators.tsx';
import { Stat } from './layout.tsx';

const NEARLY_SPENT = 0.8;

export function SpendStat({ usage, budgetUsd }: { usage: Spend; budgetUsd: number | null }) {
  const { costUsd } = usage;
  // A meter at zero would say that nothing was spent.
  const isKnown = costUsd > 0 || !hasUnknownCost(usage);
  return (
    <Stat label={t('Spend')}>
      {isKnown ? cost(usage) : t('Unknown')}
      {budgetUsd !== null && <small>{t('of {budget}', { budget: dollars(budgetUsd) })}</small>}
      {budgetUsd !== null && isKnown && (
        <Meter value={costUsd} max={budgetUsd} tone={costUsd >= NEARLY_SPENT * budgetUsd ? 'warn' : 'busy'} />
      )}
    </Stat>
  );
}
