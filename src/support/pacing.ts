import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { visiting } from './collections.ts';

/** Runs a computation to its end, and lets other work in between. */
export type Pace = <Result>(computation: Generator<void, Result>) => Promise<Result>;

const SLICE_MS = 8;

/** Bounds the memory that long computations hold together, and how long one turn of the event loop takes. */
const longComputations = pLimit(6);

/** Runs a computation to its end, and lets other requests in between slices of it. Most need only one. */
export async function paced<Result>(computation: Generator<void, Result>): Promise<Result> {
  const first = runSlice(computation);
  if (first.done) return first.value;
  return longComputations(async () => {
    for (;;) {
      await nextTurn();
      const step = runSlice(computation);
      if (step.done) return step.value;
    }
  });
}

function runSlice<Result>(computation: Generator<void, Result>): IteratorResult<void, Result> {
  const endMs = performance.now() + SLICE_MS;
  for (;;) {
    const step = computation.next();
    if (step.done || performance.now() >= endMs) return step;
  }
}

/** For a job made of many short computations with waits between them. Its caller bounds how many run together. */
export function pacer(): Pace {
  let endMs = performance.now() + SLICE_MS;
  return async (computation) => {
    for (;;) {
      if (performance.now() >= endMs) {
        await nextTurn();
        endMs = performance.now() + SLICE_MS;
      }
      const step = computation.next();
      if (step.done) return step.value;
    }
  };
}

/** Visits every item of some pages, and lets other requests in however long one visit takes. */
export async function forEachPaced<Item>(
  pages: AsyncIterable<readonly Item[]> | Iterable<readonly Item[]>,
  visit: (item: Item) => void,
): Promise<void> {
  for await (const page of pages) await pacer()(visiting(page, visit));
}

/** Callers share a run of the work. One that is under way may have missed something, so they share the next. */
export function sharingRuns<Result>(work: () => Promise<Result>): () => Promise<Result> {
  let running: Promise<unknown> = Promise.resolve();
  let next: Promise<Result> | undefined;
  return () =>
    (next ??= running.then(() => {
      next = undefined;
      const run = work();
      running = run.catch(() => {});
      return run;
    }));
}
