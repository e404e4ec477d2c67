import { setImmediate as nextTurn } from 'node:timers/promises';

/** Runs a long computation to its end, and lets other requests in each time it yields. */
export async function paced<Result>(computation: Generator<void, Result>): Promise<Result> {
  for (;;) {
    const step = computation.next();
    if (step.done) return step.value;
    await nextTurn();
  }
}
