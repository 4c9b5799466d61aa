// What has been typed and not sent. It outlives the component that shows it, so that closing a view loses nothing.
import { Store, useStore } from './store.ts';

const drafts = new Map<string, Store<unknown>>();

addEventListener('beforeunload', (event) => {
  if ([...drafts.values()].some(({ value }) => value)) event.preventDefault();
});

export function useDraft<Value = string>(key: string): Store<Value | undefined> {
  const draft = drafts.get(key) ?? new Store<unknown>(undefined);
  drafts.set(key, draft);
  useStore(draft);
  return draft as Store<Value | undefined>;
}
