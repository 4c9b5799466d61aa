import { Store, useStore } from './store.ts';

export type Params = Record<string, string | undefined>;

const hash = new Store(location.hash);
addEventListener('hashchange', () => hash.set(location.hash));

let lastProject = parse(hash.value).params.project;
hash.subscribe((address) => {
  lastProject = parse(address).params.project ?? lastProject;
});

/**
 * The address holds the view, its filters and what is open in it, so that each can be linked to and reloaded.
 * `project` is the ticket project that an address last named, in any view.
 */
export function useRoute() {
  return { ...parse(useStore(hash)), project: lastProject };
}

export function href(view: string, params: Params = {}): string {
  const query = new URLSearchParams(Object.entries(params).flatMap(([key, value]) => (value ? [[key, value]] : [])));
  return `#/${view}${query.size ? `?${query}` : ''}`;
}

/** The present address, with some parameters changed. */
export function hrefWith(changed: Params): string {
  const { view, params } = parse(hash.value);
  return href(view, { ...params, ...changed });
}

export function go(address: string): void {
  history.pushState(null, '', address);
  hash.set(address);
}

/** Changes parameters without adding to the browser's history, as for each letter of a search. */
export function setParams(changed: Params): void {
  const address = hrefWith(changed);
  history.replaceState(null, '', address);
  hash.set(address);
}

function parse(address: string): { view: string; params: Params } {
  const [, view, query] = /^#\/(\w*)\??(.*)$/.exec(address) ?? [];
  return { view: view || 'board', params: Object.fromEntries(new URLSearchParams(query)) };
}
