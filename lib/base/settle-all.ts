/** Like `Promise.all`, but a failure waits for the rest: a turn left running would write to a closed journal. */
export async function settleAll<Value>(steps: Promise<Value>[]): Promise<Value[]> {
  await Promise.allSettled(steps);
  return Promise.all(steps);
}
