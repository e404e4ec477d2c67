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

/** Gives each item's result or error, in the items' order. */
type RunBatch<Item, Result> = (items: readonly Item[]) => Promise<(Result | Error)[]>;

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

  #startIfFree(): void {
    const free = this.#running === this.#stalled && this.#running < this.#limits.maxRunning;
    if (!free || this.#waiting.length === 0) return;
    let size = 0;
    const count = this.#waiting.findIndex(({ weight }) => (size += weight) > this.#limits.maxSize);
    void this.#runBatch(this.#waiting.splice(0, count < 0 ? Infinity : Math.max(1, count)));
  }

  async #runBatch(batch: readonly Waiting<Item, Result>[]): Promise<void> {
    let stalled = false;
    const patience = setTimeout(() => {
      stalled = true;
      this.#stalled++;
      this.#startIfFree();
    }, this.#limits.patienceMs);
    this.#running++;
    const verdicts = await this.#settle(batch.map(({ item }) => item));
    clearTimeout(patience);
    this.#running--;
    if (stalled) this.#stalled--;
    // The next batch goes to the database first, and works there while these callers are answered.
    this.#startIfFree();
    setImmediate(() => {
      for (const [{ resolve, reject }, verdict] of zip(batch, verdicts)) {
        if (verdict instanceof Error) reject(verdict);
        else resolve(verdict);
      }
    });
  }

  async #settle(items: readonly Item[]): Promise<(Result | Error)[]> {
    try {
      return await this.#run(items);
    } catch (error) {
      // In an outage the commit may have gone through, so nothing is run again.
      if (items.length === 1 || error instanceof DatabaseUnavailable) return items.map(() => error as Error);
      // Any other error rolled the batch back. Run singly, it fails only the item that causes it.
      const verdicts = [];
      for (const item of items) verdicts.push(...(await this.#settle([item])));
      return verdicts;
    }
  }
}
