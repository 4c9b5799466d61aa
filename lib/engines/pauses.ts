/** The fields of an `Agent` that name its model. */
type Model = { engine?: string; model?: string };

/** A time in which a model is not asked, because its provider is unavailable. */
export interface Pause {
  /** In milliseconds since 1970. */
  until: number;
  cause: string;
  /** The provider stated a long wait, and Lemnos did not choose this one. */
  isWindow: boolean;
}

/** The pauses of one engine's models. All of a fleet's jobs share them, so that only one job has to meet an outage. */
export class Pauses {
  readonly #byModel = new Map<string, Pause>();

  /** The latest pause, which may be over. */
  of(agent: Model): Pause | undefined {
    return this.#byModel.get(keyOf(agent));
  }

  /** A pause is never shortened. */
  add(agent: Model, pause: Pause): void {
    if (pause.until >= (this.of(agent)?.until ?? 0)) this.#byModel.set(keyOf(agent), pause);
  }
}

/** A model's variants share its quota. */
function keyOf({ engine = '', model = '' }: Model): string {
  return `${engine}:${model.split('#')[0]}`;
}
