import { Store } from './store.ts';

export const language = preference('lang', ['en', 'ru'], navigator.language.startsWith('ru') ? 'ru' : 'en');
export const theme = preference('data-theme', ['system', 'light', 'dark'], 'system');

/** A preference that the browser keeps, and that is set as an attribute of the page. */
function preference<const Value extends string>(attribute: string, values: Value[], usual: Value): Store<Value> {
  const store = new Store(values.find((value) => value === localStorage.getItem(attribute)) ?? usual);
  document.documentElement.setAttribute(attribute, store.value);
  store.subscribe((value) => {
    localStorage.setItem(attribute, value);
    document.documentElement.setAttribute(attribute, value);
  });
  return store;
}
