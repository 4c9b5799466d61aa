import { useEffect, useState } from 'preact/hooks';
import { orToast } from '../core/actions.ts';
import { fetchJson } from '../core/api.ts';
import { t } from '../core/i18n.ts';
import { language } from '../core/preferences.ts';
import { Icon } from '../parts/icon.tsx';
import { Message, PageHeader, Section, Sheet, Spacer, Table } from '../parts/layout.tsx';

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

interface Reference {
  routes: Route[];
  /** By their English text. Empty in English. */
  translations: Record<string, string>;
}

/** The OpenAPI document, for people to read. */
export function ReferenceView() {
  const [{ routes, translations }, setReference] = useState<Reference>({ routes: [], translations: {} });
  // The language is chosen in another view, so it cannot change while this one is open.
  useEffect(() => void orToast(() => loadReference().then(setReference)), []);
  const translate = (english: string) => translations[english] ?? english;
  return (
    <>
      <PageHeader title={t('API reference')}>
        <Spacer />
        <a class="button" href="/api/openapi.json">
          openapi.json
        </a>
      </PageHeader>
      <Sheet>
        <Message
          text={t('Send each input as JSON with `POST /api/<name>`, and the token as `Authorization: Bearer <token>`.')}
        />
        {[...new Set(routes.map(({ tags }) => tags[0]))].map((tag) => (
          <Section key={tag} title={translate(tag)}>
            <div class="panel">
              {routes.map(
                (route) =>
                  route.tags[0] === tag && <RouteRow key={route.operationId} route={route} translate={translate} />,
              )}
            </div>
          </Section>
        ))}
      </Sheet>
    </>
  );
}

/** The Russian is a file of its own, so that no other view waits for it. */
async function loadReference(): Promise<Reference> {
  const [{ paths }, translations] = await Promise.all([
    fetchJson<{ paths: Record<string, { post?: Route }> }>('/api/openapi.json'),
    language.value === 'ru' ? fetchJson<Reference['translations']>('/reference/russian.json') : {},
  ]);
  return { routes: Object.values(paths).flatMap(({ post }) => post ?? []), translations };
}

/** Not a `Disclosure`, so that the browser's search finds the fields of a folded route. */
function RouteRow({ route, translate }: { route: Route; translate(english: string): string }) {
  const { properties = {}, required = [] } = route.requestBody.content['application/json'].schema;
  const fields = Object.entries(properties);
  return (
    <details class="expandable route-row">
      <summary>
        <Icon name="chevron" />
        <span class="mono">{route.operationId}</span>
        <span class="muted">{translate(route.summary)}</span>
      </summary>
      <div class="stack">
        {fields.length === 0 ? (
          <p class="faint">{t('It takes no input.')}</p>
        ) : (
          <Table columns={[t('Input'), t('Type'), t('Description')]}>
            {fields.map(([name, schema]) => (
              <tr key={name}>
                <td class="mono">{required.includes(name) ? name : `${name}?`}</td>
                <td class="mono">
                  {typeOf(schema)}
                  {schema.default !== undefined && ` = ${JSON.stringify(schema.default)}`}
                </td>
                <td class="muted">{schema.description && translate(schema.description)}</td>
              </tr>
            ))}
          </Table>
        )}
      </div>
    </details>
  );
}

function typeOf({ type = 'any', enum: values, anyOf, items }: Schema): string {
  if (items) return `${typeOf(items)}[]`;
  return (values?.map((value) => JSON.stringify(value)) ?? anyOf?.map(typeOf) ?? [type].flat()).join(' | ');
}
