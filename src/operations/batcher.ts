export interface BatchLimits {
  readonly maxSize: number;
  /** A batch that has run this long is taken to be waiting on a lock, and stops holding up the next. */
  readonly patienceMs: number;
  readonly maxRunning: number;
}

interface Waiting<Item> {
  readonly item: Item;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/** Gives each item's error, or undefined for a success, in the items' order. */
type RunBatch<Item> = (items: readonly Item[]) => Promise<unknown[]>;

/** Runs one batch at a time. Items that arrive meanwhile form the next, so a lone item never waits for company. */
export class Batcher<Item> {
  readonly #run: RunBatch<Item>;
  readonly #limits: BatchLimits;
  readonly #waiting: Waiting<Item>[] = [];
  #running = 0;
  #stalled = 0;

  constructor(run: RunBatch<Item>, limits: BatchLimits) {
    this.#run = run;
    this.#limits = limits;
  }

  add(item: Item): Promise<void> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ item, resolve, reject });
      this.#startIfFree();
    });
  }

  #startIfFree(): void {
    const free = this.#running === this.#stalled && this.#running < this.#limits.maxRunning;
    if (free && this.#waiting.length > 0) void this.#runBatch(this.#waiting.splice(0, this.#limits.maxSize));
  }

  async #runBatch(batch: readonly Waiting<Item>[]): Promise<void> {
    let stalled = false;
    const patience = setTimeout(() => {
      stalled = true;
      this.#stalled++;
      this.#startIfFree();
    }, this.#limits.patienceMs);
    this.#running++;
    const errors = await this.#run(batch.map(({ item }) => item)).catch((error: unknown) => batch.map(() => error));
    clearTimeout(patience);
    this.#running--;
    if (stalled) this.#stalled--;
    // The next batch goes to the database first, and works there while these callers are answered.
    this.#startIfFree();
    setImmediate(() => {
      batch.forEach(({ resolve, reject }, index) => (errors[index] === undefined ? resolve() : reject(errors[index])));
    });
  }
}
