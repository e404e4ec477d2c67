// Keeps claims that expire alive, for as long as this process is.
import type { Renewed } from '../api/schemas.ts';
import { sleep } from './deadline.ts';
import type { CallOptions } from './replicas.ts';

const AT_ONCE = 10_000;
/** So two rounds in a row may fail. */
const ROUNDS_A_TTL = 3;
const RETRY_MS = 1000;

export interface RenewerOptions {
  /** The shortest `ttl_seconds` among the claims. */
  readonly ttlSeconds: number;
  /** A claim has expired or been released, so its work must stop. It is no longer renewed. */
  readonly onGone: (consumer: string) => void;
  /** A round has failed. The next follows within a second. */
  readonly onError?: (error: unknown) => void;
}

type Renew = (consumers: string[], options: CallOptions) => Promise<Renewed>;

export class Renewer {
  /** Each with a token, so that one which is placed again is not taken for gone on an older answer. */
  readonly #consumers = new Map<string, object>();
  readonly #stopped = new AbortController();

  constructor(renew: Renew, options: RenewerOptions) {
    if (!(options.ttlSeconds > 0)) throw new RangeError('ttlSeconds must be above 0.');
    void this.#keep(renew, options);
  }

  add(consumer: string): void {
    this.#consumers.set(consumer.toLowerCase(), {});
  }

  delete(consumer: string): void {
    this.#consumers.delete(consumer.toLowerCase());
  }

  stop(): void {
    this.#stopped.abort();
  }

  async #keep(renew: Renew, { ttlSeconds, onGone, onError }: RenewerOptions): Promise<void> {
    const { signal } = this.#stopped;
    const everyMs = (ttlSeconds * 1000) / ROUNDS_A_TTL;
    while (!signal.aborted) {
      let nextMs = performance.now() + everyMs;
      const round = new Map(this.#consumers);
      for (const uuids = [...round.keys()]; uuids.length > 0 && !signal.aborted;) {
        const { gone } = await renew(uuids.splice(0, AT_ONCE), { signal, timeoutMs: everyMs }).catch(
          (error: unknown) => {
            if (!signal.aborted) onError?.(error);
            nextMs = Math.min(nextMs, performance.now() + RETRY_MS);
            return { gone: [] };
          },
        );
        for (const uuid of gone.filter((each) => this.#consumers.get(each) === round.get(each))) {
          this.#consumers.delete(uuid);
          onGone(uuid);
        }
      }
      await sleep(Math.max(0, nextMs - performance.now()), signal).catch(() => {});
    }
  }
}
