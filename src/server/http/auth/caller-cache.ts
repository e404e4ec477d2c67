import { createHash } from 'node:crypto';
import { entryOf } from '../../../support/collections.ts';
import type { Caller } from './caller.ts';

const MAX_ENTRIES = 10_000;

export interface Validated {
  readonly caller: Caller;
  readonly expiresAtMs: number;
}

/** Valid tokens, under their hashes. Failures are not kept, so a flood of bad tokens pushes out no good one. */
export class CallerCache {
  readonly #lifetimeMs: number;
  readonly #maxEntries: number;
  readonly #valid = new Map<string, Validated>();
  /** Bounded by the requests in flight. */
  readonly #pending = new Map<string, Promise<Caller>>();

  constructor(lifetimeMs: number, maxEntries: number = MAX_ENTRIES) {
    this.#lifetimeMs = lifetimeMs;
    this.#maxEntries = maxEntries;
  }

  /** Requests that arrive with a token while it is being validated share that validation. */
  get(secret: string, validate: () => Promise<Validated>): Promise<Caller> {
    const key = createHash('sha256').update(secret).digest('base64');
    const known = this.#valid.get(key);
    if (known && known.expiresAtMs > Date.now()) return Promise.resolve(known.caller);
    this.#valid.delete(key);
    return entryOf(this.#pending, key, () =>
      validate()
        .then((validated) => this.#keep(key, validated))
        .finally(() => this.#pending.delete(key)),
    );
  }

  #keep(key: string, { caller, expiresAtMs }: Validated): Caller {
    // A map keeps the order of insertion, so its first key is the oldest.
    const [oldest] = this.#valid.keys();
    if (oldest !== undefined && this.#valid.size >= this.#maxEntries) this.#valid.delete(oldest);
    this.#valid.set(key, { caller, expiresAtMs: Math.min(expiresAtMs, Date.now() + this.#lifetimeMs) });
    return caller;
  }
}
