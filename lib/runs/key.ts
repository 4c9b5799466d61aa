import type { NewEvent } from './events.ts';
import type { RunState } from './state.ts';

/**
 * Names a value in the journal, and carries its type. In a journal the name follows its scope, as in
 * `2-implementation/checks-1`. This is the only place that knows that spelling, or casts a stored value.
 */
export class Key<Value> {
  readonly name: string;

  constructor(name: string) {
    this.name = name;
  }

  /** The key of one in a numbered series, such as the checks of one round. */
  at(number: number): Key<Value> {
    return new Key(`${this.name}-${number}`);
  }

  event(value: Value, scope = ''): NewEvent {
    return { type: 'value', key: scope + this.name, value };
  }

  isIn({ values }: RunState, scope = ''): boolean {
    return values.has(scope + this.name);
  }

  in({ values }: RunState, scope = ''): Value | undefined {
    return values.get(scope + this.name) as Value | undefined;
  }

  /** The values of this key in every scope and under every number, oldest first. */
  all({ values }: RunState): Value[] {
    return [...values].flatMap(([key, value]) => (this.#matches(key) ? [value as Value] : []));
  }

  /** The value that `event` records for this key, in any scope and under any number. */
  of(event: NewEvent): Value | undefined {
    return event.type === 'value' && this.#matches(event.key) ? (event.value as Value) : undefined;
  }

  #matches(key: string): boolean {
    return key.replace(/^.*\/|-\d+$/g, '') === this.name;
  }
}
