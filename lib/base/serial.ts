export type Serial = <T>(work: () => Promise<T>) => Promise<T>;

/** Runs each piece of work when the one before it has ended, however that ended. */
export function serial(): Serial {
  let last: Promise<unknown> = Promise.resolve();
  return (work) => {
    const done = last.then(work, work);
    last = done;
    return done;
  };
}
