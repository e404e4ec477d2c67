import { zip } from '../../support/collections.ts';
import { DatabaseUnavailable } from '../store/connection/errors.ts';

export interface BatchLimits {
  /** In weights. An item that is heavier than this runs alone. */
  readonly maxSize: number;
  /** A batch that has run this long is taken to be waiting on a lock, and stops holding up the next. */
  readonly patienceMs: number;
  readonly maxRunning: number;
}

interface Waiting<Item, Result> {
  readonly item: Item;
  readonly weight: number;
  readonly resolve: (result: Result) => void;
  readonly reject: (error: unknown) => void;
}

/**
 * Gives each item's result or error, in the items' order. It calls `underWay` once the database has work from it, and the
 * callers of the batch before are answered then. Their next requests are thus read while PostgreSQL works, and not before.
 */
type RunBatch<Item, Result> = (items: readonly Item[], underWay: () => void) => Promise<(Result | Error)[]>;

/** How long an answer may wait for the next batch to be under way. */
const MAX_ANSWER_DELAY_MS = 5;

/** Runs one batch at a time. Items that arrive meanwhile form the next, so a lone item never waits for company. */
export class Batcher<Item, Result> {
  readonly #run: RunBatch<Item, Result>;
  readonly #limits: BatchLimits;
  readonly #waiting: Waiting<Item, Result>[] = [];
  #running = 0;
  #stalled = 0;

  constructor(run: RunBatch<Item, Result>, limits: BatchLimits) {
    this.#run = run;
    this.#limits = limits;
  }

  get isIdle(): boolean {
    return this.#running === 0;
  }

  add(item: Item, weight: number = 1): Promise<Result> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, weight, resolve, reject });
      this.#startIfFree();
    });
  }

  #startIfFree(underWay: () => void = () => {}): void {
    const free = this.#running === this.#stalled && this.#running < this.#limits.maxRunning;
    if (!free || this.#waiting.length === 0) return underWay();
    let size = 0;
    const count = this.#waiting.findIndex(({ weight }) => (size += weight) > this.#limits.maxSize);
    void this.#runBatch(this.#waiting.splice(0, count < 0 ? Infinity : Math.max(1, count)), underWay);
  }

  async #runBatch(batch: readonly Waiting<Item, Result>[], underWay: () => void): Promise<void> {
    let stalled = false;
    const patience = setTimeout(() => {
      stalled = true;
      this.#stalled++;
      this.#startIfFree();
    }, this.#limits.patienceMs);
    this.#running++;
    const verdicts = await this.#settle(
      batch.map(({ item }) => item),
      underWay,
    );
    clearTimeout(patience);
    this.#running--;
    if (stalled) this.#stalled--;
    const answer = (): void => {
      clearTimeout(deadline);
      for (const [{ resolve, reject }, verdict] of zip(batch, verdicts)) {
        if (verdict instanceof Error) reject(verdict);
        else resolve(verdict);
      }
    };
    const deadline = setTimeout(answer, MAX_ANSWER_DELAY_MS);
    this.#startIfFree(() => setImmediate(answer));
  }

  async #settle(items: readonly Item[], underWay: () => void): Promise<(Result | Error)[]> {
    try {
      return await this.#run(items, underWay);
    } catch (error) {
      // In an outage the commit may have gone through, so nothing is run again.
      if (items.length === 1 || error instanceof DatabaseUnavailable) return items.map(() => error as Error);
      // Any other error rolled the batch back. Run singly, it fails only the item that causes it.
      const verdicts = [];
      for (const item of items) verdicts.push(...(await this.#settle([item], underWay)));
      return verdicts;
    }
  }
}
