import { t, word } from '../core/i18n.ts';
import { useQuery } from '../core/live.ts';
import { Dot } from '../parts/indicators.tsx';
import { Message, Notice, Pending, Section, Table } from '../parts/layout.tsx';

/** The doctor's findings and the engine's catalog. Both start the engine, so neither follows changes. */
export function SetUp() {
  return (
    <>
      <Findings />
      <AgentCatalog />
    </>
  );
}

function Findings() {
  const query = useQuery('doctor', {}, []);
  return (
    <Section title={t('Set-up')}>
      {query.data ? (
        <div class="panel lines">
          {query.data.findings.map(({ area, level, message }) => (
            <div key={area + message}>
              <Dot state={level} />
              <strong class="area">{word(area)}</strong>
              <Message text={message} />
            </div>
          ))}
        </div>
      ) : (
        <Pending query={query} />
      )}
    </Section>
  );
}

function AgentCatalog() {
  const query = useQuery('ui_catalog', {}, []);
  if (!query.data) return <Pending query={query} />;
  const { engine, problem, agents, engineAgents, models, tiers } = query.data;
  const list = (title: string, names: string[]) =>
    names.length > 0 && (
      <Section title={title} total={names.length}>
        <div class="chips catalog">
          {names.map((name) => (
            <span key={name} class="chip mono">
              {name}
            </span>
          ))}
        </div>
      </Section>
    );
  return (
    <>
      <Section title={t('Tiers and agents')}>
        {problem && <Notice tone="bad">{problem}</Notice>}
        <Table columns={[t('Tier'), t('Model'), t('Agents')]}>
          {tiers.map(({ tier, model }) => (
            <tr key={tier}>
              <td>{word(tier)}</td>
              <td class={model ? 'mono' : 'faint'}>{model ?? t('Chosen by the engine')}</td>
              <td class="wide">
                <div class="chips">
                  {agents
                    .filter((agent) => agent.tier === tier)
                    .map(({ name, description }) => (
                      <span key={name} class="chip" title={description}>
                        {name}
                      </span>
                    ))}
                </div>
              </td>
            </tr>
          ))}
        </Table>
      </Section>
      {list(
        t('Agents in {engine}', { engine }),
        engineAgents.map(({ name }) => name),
      )}
      {list(t('Models in {engine}', { engine }), models ?? [])}
    </>
  );
}
