import { useLayoutEffect, useState } from 'preact/hooks';
import type { Topic } from '../../../../queries/changes.ts';
import { type ApiError, call, connection, type Input, type Output, type UiName } from './api.ts';
import { Store } from './store.ts';

const RECONNECT_MS = 500;

/** The topics of the latest change. Every view depends on the config, so that topic reloads them all. */
const changes = new Store<Topic[]>([]);

export function reloadEverything(): void {
  changes.set(['config']);
}

export function listenForChanges(): void {
  let source: EventSource | undefined;
  const connect = () => {
    source?.close();
    // A browser has six connections for all tabs together, so a hidden tab gives its own up.
    if (document.hidden) return;
    source = new EventSource('/api/events');
    source.addEventListener('ready', () => {
      connection.set('live');
      reloadEverything();
    });
    source.addEventListener('change', ({ data }) => changes.set(JSON.parse(data)));
    source.addEventListener('error', async () => {
      source?.close();
      const answer = await fetch('/icon.svg').catch(() => undefined);
      connection.set(answer?.status === 401 ? 'signed-out' : 'offline');
      setTimeout(connect, RECONNECT_MS);
    });
  };
  document.addEventListener('visibilitychange', connect);
  connect();
}

export interface Query<Data> {
  /** The last answer stays until there is a newer one, also when the input changes. */
  data?: Data;
  error?: ApiError;
}

/** An operation's result, read again whenever one of `topics` changes. Without topics, it is read once. */
export function useQuery<Name extends UiName>(name: Name, input: Input<Name>, topics: Topic[]): Query<Output<Name>> {
  const [query, setQuery] = useState<Query<Output<Name>>>({});
  useLayoutEffect(() => {
    let [wanted, loading, outdated] = [true, false, false];
    // Requests go one at a time, so that a busy fleet cannot pile them up.
    const load = async () => {
      outdated = true;
      if (loading) return;
      loading = true;
      while (outdated && wanted) {
        outdated = false;
        await call(name, input).then(
          (data) => wanted && setQuery({ data }),
          (error: ApiError) => wanted && !isShownElsewhere(error) && setQuery({ error }),
        );
      }
      loading = false;
    };
    load();
    const unsubscribe = changes.subscribe((changed) => {
      if (topics.length && changed.some((topic) => topic === 'config' || topics.includes(topic))) load();
    });
    return () => {
      wanted = false;
      unsubscribe();
    };
  }, [name, JSON.stringify(input)]);
  return query;
}

function isShownElsewhere({ code }: ApiError): boolean {
  return code === 'offline' || code === 'unauthorized';
}
