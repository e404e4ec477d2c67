import { entryOf } from './collections.ts';

/** Keeps what was made for each key. When it is full it starts again, which costs only the making. */
export class Memo<Value> {
  readonly #values = new Map<string, Value>();
  readonly #maxEntries: number;
  readonly #maxKeyLength: number;

  constructor(maxEntries: number, maxKeyLength: number = Infinity) {
    this.#maxEntries = maxEntries;
    this.#maxKeyLength = maxKeyLength;
  }

  get(key: string, make: () => Value): Value {
    if (key.length > this.#maxKeyLength) return make();
    if (this.#values.size >= this.#maxEntries && !this.#values.has(key)) this.#values.clear();
    return entryOf(this.#values, key, make);
  }
}
