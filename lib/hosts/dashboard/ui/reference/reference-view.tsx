import { useEffect, useState } from 'preact/hooks';
import { orToast } from '../core/actions.ts';
import { t } from '../core/i18n.ts';
import { Icon } from '../parts/icon.tsx';
import { Message, PageHeader, Section, Spacer, Table } from '../parts/layout.tsx';

interface Schema {
  type?: string | string[];
  enum?: unknown[];
  anyOf?: Schema[];
  items?: Schema;
  description?: string;
  default?: unknown;
  properties?: Record<string, Schema>;
  required?: string[];
}

interface Route {
  operationId: string;
  summary: string;
  tags: [string];
  requestBody: { content: { 'application/json': { schema: Schema } } };
}

/** The OpenAPI document, for people to read. */
export function ReferenceView() {
  const [routes, setRoutes] = useState<Route[]>([]);
  useEffect(() => {
    orToast(async () => {
      const { paths = {} }: { paths?: Record<string, { post?: Route }> } = await (
        await fetch('/api/openapi.json')
      ).json();
      setRoutes(Object.values(paths).flatMap(({ post }) => post ?? []));
    });
  }, []);
  return (
    <>
      <PageHeader title={t('API reference')}>
        <Spacer />
        <a class="button" href="/api/openapi.json">
          openapi.json
        </a>
      </PageHeader>
      <div class="detail">
        <div class="sheet">
          <Message
            text={t(
              'Send each input as JSON with `POST /api/<name>`, and the token as `Authorization: Bearer <token>`.',
            )}
          />
          {[...new Set(routes.map(({ tags }) => tags[0]))].map((tag) => (
            <Section key={tag} title={tag}>
              <div class="panel">
                {routes.map((route) => route.tags[0] === tag && <RouteRow key={route.operationId} route={route} />)}
              </div>
            </Section>
          ))}
        </div>
      </div>
    </>
  );
}

function RouteRow({ route: { operationId, summary, requestBody } }: { route: Route }) {
  const { properties = {}, required = [] } = requestBody.content['application/json'].schema;
  return (
    <details class="step route-row">
      <summary>
        <Icon name="chevron" />
        <span class="mono">{operationId}</span>
        <span class="muted">{summary}</span>
      </summary>
      <div class="stack">
        <Table columns={[t('Input'), t('Type'), t('Description')]}>
          {Object.entries(properties).map(([name, schema]) => (
            <tr key={name}>
              <td class="mono">{required.includes(name) ? name : `${name}?`}</td>
              <td class="mono">
                {typeOf(schema)}
                {schema.default !== undefined && ` = ${JSON.stringify(schema.default)}`}
              </td>
              <td class="muted">{schema.description}</td>
            </tr>
          ))}
        </Table>
      </div>
    </details>
  );
}

function typeOf({ type = 'any', enum: values, anyOf, items }: Schema): string {
  if (items) return `${typeOf(items)}[]`;
  return (values?.map((value) => JSON.stringify(value)) ?? anyOf?.map(typeOf) ?? [type].flat()).join(' | ');
}
