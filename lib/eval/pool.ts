import { settleAll } from '../base/settle-all.ts';

/** Works through `items` in order, `size` at a time. After a failure no more begin, and those under way finish. */
export async function inPool<Item>(items: Iterable<Item>, size: number, work: (item: Item) => Promise<void>) {
  // A generator is closed for all workers as soon as one of them leaves its loop.
  const queue = (function* () {
    yield* items;
  })();
  const worker = async () => {
    for (const item of queue) await work(item);
  };
  await settleAll(Array.from({ length: size }, worker));
}
